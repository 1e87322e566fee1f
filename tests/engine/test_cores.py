"""Several hash cores."""

import pytest

from litepqc.isa.engine import FEATURES, Error
from tests.engine import reference
from tests.engine.reference import HASHES
from tests.engine.rig import FORMAT, SAMPLER


def cores_of(rig):
    return FEATURES["cores"].of(rig.access(FEATURES.offset))


def test_each_core_hashes_and_samples_with_copied_seeds(rig, rng):
    cores = cores_of(rig)
    seed, poly = rng.randbytes(64), reference.random_poly(rng)
    rig.put(127, poly)
    rig.feed(seed, core=cores - 1)
    rig.load_seed(2, 64, core=cores - 1)
    for core in reversed(range(1, cores)):
        rig.copy_seed(2, core - 1, core=core)
    for slot in range(12):
        rig.sample(slot, 2, SAMPLER["ETA4"], slot, core=slot % cores)
    messages = [b""] * cores
    for _ in range(12):
        core, data = rng.randrange(cores), rng.randbytes(rng.randrange(300))
        rig.feed(data, rng.randrange(4), core=core)
        rig.absorb(len(data), core=core)
        rig.absorb_poly(127, FORMAT["T1"], core=core)
        messages[core] += data + reference.pack("T1", poly)
    result = rig.collect(33 * cores)
    for core in range(cores):
        rig.squeeze(33, core=core)
    assert result() == b"".join(HASHES["SHAKE256"](message, 33) for message in messages)
    for slot in range(12):
        assert rig.get(slot) == reference.sample("ETA4", seed, slot)


@pytest.mark.parametrize("to", [0, 3])
def test_a_seed_goes_only_to_another_core_that_exists(rig, to):
    rig.copy_seed(0, to)
    assert rig.settle() == Error.OPERAND


def test_an_absent_core_is_an_error(rig):
    rig.init(0, core=cores_of(rig))
    assert rig.settle() == Error.COMMAND
