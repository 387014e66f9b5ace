from tests.support.godot import program

FEATURES = ("game",)
IS_HEAVY = True


def command(folder):
    return program(folder, "driver")
