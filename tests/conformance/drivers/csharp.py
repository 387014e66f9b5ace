from tests.support.csharp import program


def command(folder):
    return [*program("dotnet"), "driver"]
