import pytest

from tests.releases.versions import RELEASED


@pytest.fixture(scope="session", params=RELEASED, ids=str)
def release(request):
    return request.param
