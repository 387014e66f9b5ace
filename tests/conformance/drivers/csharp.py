from tests.support.csharp import program

FEATURES = ("game",)


def command(folder):
    return [*program("dotnet"), "driver"]
