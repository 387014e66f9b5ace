"""A game that knows only SDL. It prints what its first gamepad does, and ends when that goes.

It rumbles while the guide button is down.
"""

import json

import pygame
from pygame._sdl2 import controller

BUTTONS = (
    *("a", "b", "x", "y", "back", "guide", "start", "leftstick", "rightstick"),
    *("leftshoulder", "rightshoulder", "dpup", "dpdown", "dpleft", "dpright"),
)
AXES = ("leftx", "lefty", "rightx", "righty", "lefttrigger", "righttrigger")


def say(*words):
    print(json.dumps(words), flush=True)


def events():
    while True:
        yield from pygame.event.get()
        pygame.time.wait(16)


pygame.display.init()
controller.init()
pads = [
    controller.Controller(n) for n in range(controller.get_count()) if controller.is_controller(n)
]
say("pads", [pad.name for pad in pads])
first = pads[0].as_joystick().get_instance_id()
for event in events():
    if event.type == pygame.CONTROLLERDEVICEREMOVED and event.instance_id == first:
        break
    if event.type == pygame.CONTROLLERAXISMOTION:
        say(AXES[event.axis], event.value)
    elif event.type in (pygame.CONTROLLERBUTTONDOWN, pygame.CONTROLLERBUTTONUP):
        is_down = event.type == pygame.CONTROLLERBUTTONDOWN
        if BUTTONS[event.button] == "guide":
            pads[0].rumble(1, 0.25, 0) if is_down else pads[0].stop_rumble()
        say(BUTTONS[event.button], int(is_down))
say("unplugged", 1)
