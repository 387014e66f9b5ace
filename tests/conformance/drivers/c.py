from tests.support.c_client import programs


def command(folder):
    return [str(programs() / "driver")]
