import functools
import random
import zlib

import pytest

from litepqc.soc.config import PROFILES
from tests.engine.rig import Rig

_PARAMETERS = ("lanes", "ntt", "butterflies", "multiplier", "keccak_cores", "mlkem")
_QUICK = ("standard", "compact")
_ENGINES = [
    pytest.param(name, marks=() if name in _QUICK else pytest.mark.slow)
    for name, config in PROFILES.items()
    if config.engine
]


@functools.cache
def _rig(profile):
    return Rig(**{name: getattr(PROFILES[profile], name) for name in _PARAMETERS})


@pytest.fixture
def rng(request):
    return random.Random(zlib.crc32(request.node.name.encode()))


@pytest.fixture(params=_ENGINES)
def rig(request, rng):
    """Each profile's engine, powered up with random contents, on a memory that stalls."""
    return _rig(request.param).restart(rng.randrange(1, 2**31), stall=rng.choice((0, 3, 11)))
