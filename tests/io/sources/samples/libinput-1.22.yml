# libinput record
version: 1
ndevices: 2
libinput:
  version: "1.22.1"
  git: "unknown"
system:
  os: "debian:12"
  kernel: "6.1.0-59-amd64"
  dmi: "dmi:bvnSeaBIOS:bvr1.16.2-debian-1.16.2-1:bd04/01/2014:br0.0:svnQEMU:pnStandardPC(i440FX+PIIX,1996):pvrpc-i440fx-7.2:cvnQEMU:ct1:cvrpc-i440fx-7.2:sku:"
devices:
- node: /dev/input/event1
  evdev:
    # Name: Test pad Motion Sensors
    # ID: bus 0x3 vendor 0x45e product 0x28e version 0x110
    # Size in mm: 7x7
    # Supported Events:
    # Event type 0 (EV_SYN)
    # Event type 3 (EV_ABS)
    #   Event code 0 (ABS_X)
    #       Value           0
    #       Min        -32768
    #       Max         32767
    #       Fuzz            0
    #       Flat            0
    #       Resolution   8192
    #   Event code 1 (ABS_Y)
    #       Value           0
    #       Min        -32768
    #       Max         32767
    #       Fuzz            0
    #       Flat            0
    #       Resolution   8192
    #   Event code 2 (ABS_Z)
    #       Value           0
    #       Min        -32768
    #       Max         32767
    #       Fuzz            0
    #       Flat            0
    #       Resolution   8192
    # Properties:
    #    Property 6 (INPUT_PROP_ACCELEROMETER)
    name: "Test pad Motion Sensors"
    id: [3, 1118, 654, 272]
    codes:
      0: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] # EV_SYN
      3: [0, 1, 2] # EV_ABS
    absinfo:
      0: [-32768, 32767, 0, 0, 8192]
      1: [-32768, 32767, 0, 0, 8192]
      2: [-32768, 32767, 0, 0, 8192]
    properties: [6]
  udev:
    properties:
  quirks:
  events:
  # Current time is 09:54:35
  # Current time is 09:54:39
  - evdev:
    - [  4, 460442,   3,   0,     500] # EV_ABS / ABS_X                   500 (+500)
    - [  4, 460442,   0,   0,       0] # ------------ SYN_REPORT (0) ---------- +4460ms
- node: /dev/input/event2
  evdev:
    # Name: Test pad
    # ID: bus 0x3 vendor 0x45e product 0x28e version 0x110
    # Size in mm: unknown, missing resolution
    # Supported Events:
    # Event type 0 (EV_SYN)
    # Event type 1 (EV_KEY)
    #   Event code 304 (BTN_SOUTH)
    #   Event code 305 (BTN_EAST)
    #   Event code 307 (BTN_NORTH)
    #   Event code 308 (BTN_WEST)
    #   Event code 310 (BTN_TL)
    #   Event code 311 (BTN_TR)
    #   Event code 314 (BTN_SELECT)
    #   Event code 315 (BTN_START)
    #   Event code 316 (BTN_MODE)
    #   Event code 317 (BTN_THUMBL)
    #   Event code 318 (BTN_THUMBR)
    # Event type 3 (EV_ABS)
    #   Event code 0 (ABS_X)
    #       Value           0
    #       Min        -32768
    #       Max         32767
    #       Fuzz            0
    #       Flat            0
    #       Resolution      0
    #   Event code 1 (ABS_Y)
    #       Value           0
    #       Min        -32768
    #       Max         32767
    #       Fuzz            0
    #       Flat            0
    #       Resolution      0
    #   Event code 2 (ABS_Z)
    #       Value           0
    #       Min             0
    #       Max           255
    #       Fuzz            0
    #       Flat            0
    #       Resolution      0
    #   Event code 3 (ABS_RX)
    #       Value        8192
    #       Min        -32768
    #       Max         32767
    #       Fuzz           16
    #       Flat          128
    #       Resolution      0
    #   Event code 4 (ABS_RY)
    #       Value           0
    #       Min        -32768
    #       Max         32767
    #       Fuzz            0
    #       Flat            0
    #       Resolution      0
    #   Event code 5 (ABS_RZ)
    #       Value           0
    #       Min             0
    #       Max           255
    #       Fuzz            0
    #       Flat            0
    #       Resolution      0
    #   Event code 16 (ABS_HAT0X)
    #       Value           0
    #       Min            -1
    #       Max             1
    #       Fuzz            0
    #       Flat            0
    #       Resolution      0
    #   Event code 17 (ABS_HAT0Y)
    #       Value           0
    #       Min            -1
    #       Max             1
    #       Fuzz            0
    #       Flat            0
    #       Resolution      0
    # Properties:
    name: "Test pad"
    id: [3, 1118, 654, 272]
    codes:
      0: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] # EV_SYN
      1: [304, 305, 307, 308, 310, 311, 314, 315, 316, 317, 318] # EV_KEY
      3: [0, 1, 2, 3, 4, 5, 16, 17] # EV_ABS
    absinfo:
      0: [-32768, 32767, 0, 0, 0]
      1: [-32768, 32767, 0, 0, 0]
      2: [0, 255, 0, 0, 0]
      3: [-32768, 32767, 16, 128, 0]
      4: [-32768, 32767, 0, 0, 0]
      5: [0, 255, 0, 0, 0]
      16: [-1, 1, 0, 0, 0]
      17: [-1, 1, 0, 0, 0]
    properties: []
  udev:
    properties:
  quirks:
  events:
  # Current time is 09:54:35
  # Current time is 09:54:39
  - evdev:
    - [  4, 461596,   1, 304,       1] # EV_KEY / BTN_SOUTH                 1
    - [  4, 461596,   0,   0,       0] # ------------ SYN_REPORT (0) ---------- +1ms
  - evdev:
    - [  4, 571063,   1, 304,       0] # EV_KEY / BTN_SOUTH                 0
    - [  4, 571063,   3,   0,  -32768] # EV_ABS / ABS_X                -32768 (-32768)
    - [  4, 571063,   0,   0,       0] # ------------ SYN_REPORT (0) ---------- +110ms
  - evdev:
    - [  4, 677279,   3,   5,     255] # EV_ABS / ABS_RZ                  255 (+255)
    - [  4, 677279,   3,  17,      -1] # EV_ABS / ABS_HAT0Y                -1 (-1)
    - [  4, 677279,   0,   0,       0] # ------------ SYN_REPORT (0) ---------- +106ms
