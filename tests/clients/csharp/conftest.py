import pytest

from tests.support.puppet import puppet


@pytest.fixture(scope="session", params=["dotnet", "mono"])
def runtime(request):
    return request.param


@pytest.fixture(scope="session")
def csharp(runtime):
    with puppet(runtime) as classes:
        yield classes
