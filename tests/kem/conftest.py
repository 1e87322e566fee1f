import pytest

from tests.kem.calls import ALGS, Hosted
from tests.lib import builds


@pytest.fixture(params=builds.BACKENDS)
def kem(request):
    return Hosted(request.param)


@pytest.fixture(params=ALGS)
def alg(request):
    return request.param
