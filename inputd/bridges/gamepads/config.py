"""The config that `inputd init --pad` writes."""

PASS_THROUGH_TEXT = """\
#:schema ./inputd.schema.json
# Passes every control through to `inputd bridge pad` and `inputd bridge dsu`.
# On the left is what the game sees, and on the right what you press. To remap, change the right.

[sticks]
bounce = "auto"                # keeps a released stick from turning the player round
deadzone = 0                   # the game has its own. If it has none, or a stick drifts, try 0.15
outer = 1

[pads.all]
grab = true                    # so that the game does not get each press from the real pad too

[axes]
left_stick = "left_stick"
right_stick = "right_stick"
left_trigger = "left_trigger"
right_trigger = "right_trigger"

[actions]
south = "south"
east = "east"
west = "west"
north = "north"
left_shoulder = "left_shoulder"
right_shoulder = "right_shoulder"
left_stick_click = "left_stick_click"
right_stick_click = "right_stick_click"
back = "back"
start = "start"
guide = "guide"
dpad_up = "dpad_up"
dpad_down = "dpad_down"
dpad_left = "dpad_left"
dpad_right = "dpad_right"

# To use an example, uncomment it and delete the line above that has the same name.

# Turbo: ten presses a second, while held.
# [actions.west]
# bind = "west"
# trigger = "repeat"
# duration = "50ms"
# repeat_delay = "100ms"
# repeat_interval = "100ms"

# A toggle: one click holds the stick in, and the next lets go.
# [actions.left_stick_click]
# bind = "left_stick_click"
# trigger = "toggle"

# A chord: back with start is the guide button. Each then waits 50 ms for the other.
# [actions.guide]
# bind = ["guide", "back+start"]
"""
