# This machine's real pads in place of the script, on a good network. In this folder:
#
#   export INPUT_GID=$(getent group input | cut -d: -f3)
#   docker compose -f compose.yaml -f compose.pads.yaml up --build daemon

services:
  daemon:
    environment:
      INPUTD_SOURCE: evdev
      INPUTD_PLAY: ""
      INPUTD_RECORD: ""
      INPUTD_WAIT_CLIENTS: "0"
      INPUTD_EXIT_WHEN_DONE: "false"
      INPUTD_IMPAIR: ${IMPAIR:-}
    # `devices:` would copy the nodes that exist at the start. The folder also gets later ones,
    # and the rule lets them be read: 13 is the major number of input devices.
    volumes:
      - /dev/input:/dev/input:ro
    device_cgroup_rules:
      - c 13:* r
    group_add:
      - ${INPUT_GID:?set it to the number of the group that owns the pads in /dev/input}
    ports:
      - 127.0.0.1:7477:7477/udp
