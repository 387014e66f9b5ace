from tests.support.c_client import programs

FEATURES = ("game",)


def command(folder):
    return [str(programs() / "driver")]
