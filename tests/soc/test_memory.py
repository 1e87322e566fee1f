"""The memories' ports, as the engine's DMA sees them."""

import random

import pytest
from litex.gen import LiteXModule

from litepqc.sim.unit import Unit
from litepqc.soc.memory import DmaPorts, OnChipMemory, word_bus

RAM, ROM, WORDS = 0x1000, 0x2000, 48  # In words. The size is no power of two, as on a board.
ERROR = "error"


class Memories(LiteXModule):
    def __init__(self):
        self.master = word_bus()
        self.ram = OnChipMemory("ram", 4 * RAM, 4 * WORDS, writable=True)
        self.rom = OnChipMemory("rom", 4 * ROM, 4 * WORDS, writable=False)
        self.rom.mem.init = [1000 + index for index in range(WORDS)]
        self.ports = DmaPorts(self.master, [self.ram, self.rom])


@pytest.fixture(scope="module")
def unit():
    return Unit(Memories())


def burst(unit, address, count, data=None, select=0xF, pause=lambda: False):
    """The word of each beat, up to the first error."""
    bus, beats = unit.module.master, []
    while len(beats) < count and ERROR not in beats:
        unit[bus.cyc] = unit[bus.stb] = not pause()
        unit[bus.adr] = address + len(beats)
        unit[bus.cti] = 0b111 if len(beats) == count - 1 else 0b010
        unit[bus.we], unit[bus.sel] = data is not None, select
        unit[bus.dat_w] = data[len(beats)] if data else 0
        if unit[bus.err]:
            beats.append(ERROR)
        elif unit[bus.ack]:
            beats.append(unit[bus.dat_r])
        unit.tick()
    unit[bus.cyc] = unit[bus.stb] = 0
    return beats


@pytest.mark.parametrize("pauses", [0, 0.3])
def test_bursts_match_a_model(unit, pauses):
    rng = random.Random(1)
    model = [rng.getrandbits(32) for _ in range(WORDS)]
    burst(unit, RAM, WORDS, model)
    for _ in range(300):
        start = rng.randrange(WORDS)
        count = rng.randint(1, WORDS - start)
        options = {"pause": lambda: rng.random() < pauses}
        if rng.random() < 0.5:
            assert burst(unit, RAM + start, count, **options) == model[start : start + count]
            continue
        data, select = [rng.getrandbits(32) for _ in range(count)], rng.randrange(16)
        burst(unit, RAM + start, count, data, select, **options)
        mask = sum(0xFF << 8 * lane for lane in range(4) if select >> lane & 1)
        for index, word in enumerate(data, start):
            model[index] = model[index] & ~mask | word & mask


def test_a_burst_takes_one_cycle_more_than_its_length(unit):
    start = unit.cycles
    assert burst(unit, ROM, 20) == list(range(1000, 1020))
    assert unit.cycles - start == 21


def test_everything_outside_the_memories_is_an_error(unit):
    assert burst(unit, 0, 2) == burst(unit, RAM - 1, 2) == burst(unit, RAM + WORDS, 2) == [ERROR]
    assert burst(unit, ROM + WORDS - 2, 4) == [1046, 1047, ERROR]
    assert burst(unit, ROM, 1, [5]) == [ERROR]
    assert burst(unit, ROM, 1) == [1000]
