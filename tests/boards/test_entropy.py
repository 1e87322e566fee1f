"""The noise source's health tests, against SP 800-90B's definitions."""

import itertools
import math
import random

import pytest

from litepqc.rtl import entropy
from litepqc.sim.unit import Unit
from litepqc.soc.memory_map import (
    ENTROPY_PROPORTION_FAILED,
    ENTROPY_READY,
    ENTROPY_REPETITION_FAILED,
)

INTERVAL = 2
ALPHA = 2**-20


class Source:
    """Feeds whole bytes to the source, a bit in each of its sampling cycles."""

    def __init__(self):
        module = entropy.EntropySource(INTERVAL)
        self.module, self.data = module, module.data
        self.unit = Unit(module, [module.status.status, module.data.status, module.data.we])

    def feed(self, samples):
        """Reads each byte that is offered. Gives those bytes and the last status."""
        unit, offered = self.unit, []
        unit.reset()
        unit.tick()
        for sample in samples:
            for bit in f"{sample:08b}":
                unit[self.module.noise] = int(bit)
                unit.tick(INTERVAL)
            if unit[self.module.status.status] & ENTROPY_READY:
                offered.append(unit[self.data.status])
                unit[self.data.we] = 1
                unit.tick()
                unit[self.data.we] = 0
        return offered, unit[self.module.status.status]


@pytest.fixture(scope="module")
def source():
    return Source()


def varied(count):
    return [1 + index % 200 for index in range(count)]


def test_the_cutoffs_are_the_standards_for_one_bit_a_sample():
    assert 1 + math.ceil(-math.log2(ALPHA)) == entropy.REPETITION_CUTOFF
    window = entropy.PROPORTION_WINDOW
    cumulative = itertools.accumulate(math.comb(window, k) for k in range(window + 1))
    critical = next(k for k, ways in enumerate(cumulative) if ways / 2**window >= 1 - ALPHA)
    assert (window, 1 + critical) == (512, entropy.PROPORTION_CUTOFF)


def test_good_noise_is_passed_on_after_the_start_up_test(source):
    samples = list(random.Random(1).randbytes(2000))
    assert source.feed(samples) == (samples[1024:], 0)


@pytest.mark.parametrize("value", [0x00, 0xFF, 0x55])
def test_a_stuck_source_gives_nothing(source, value):
    offered, status = source.feed([value] * 1100)
    assert offered == []
    assert status & ENTROPY_REPETITION_FAILED


def test_a_biased_source_gives_nothing(source):
    rng = random.Random(2)
    biased = [sum((rng.random() < 0.97) << bit for bit in range(8)) for _ in range(1100)]
    offered, status = source.feed(biased)
    assert offered == []
    assert status & ENTROPY_PROPORTION_FAILED


def test_the_21st_repetition_stops_the_source_for_good(source):
    assert source.feed([*varied(1024), *[0] * 20, 7]) == ([*[0] * 20, 7], 0)
    stopped = source.feed([*varied(1024), *[0] * 21, *varied(600)])
    assert stopped == ([0] * 20, ENTROPY_REPETITION_FAILED)


@pytest.mark.parametrize(("zeros", "status"), [(310, 0), (311, ENTROPY_PROPORTION_FAILED)])
def test_the_311th_occurrence_in_a_window_stops_the_source(source, zeros, status):
    window = [0, 0, 1] * 155 + [0] * (zeros - 310)
    window += varied(512 - len(window))
    assert source.feed(window * 2)[1] == status
