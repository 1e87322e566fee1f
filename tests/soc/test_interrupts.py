"""The HAL's interrupts and timer."""

import hashlib
import re
import shutil
from pathlib import Path

import pytest

from litepqc.sim import spike
from litepqc.sim.verilator import Simulation, SimulationError, run
from litepqc.soc import elf, firmware
from tests.soc import programs

SOURCE = Path(__file__).with_name("interrupts.c")


def build():
    return firmware.build_firmware(programs.BARE, SOURCE, "software")


@pytest.fixture(scope="module")
def image():
    return build()


def test_a_sleeping_program_wakes_at_the_timers_period_with_its_instructions_enabled(image):
    result = run(image, b"sq", max_cycles=101_000_000)
    two_periods, in_handler, afterwards = map(int, result.output.split())
    assert two_periods == pytest.approx(50_000_000, abs=20)
    assert (in_handler, afterwards) == (3, 5)
    assert result.cycles == pytest.approx(100_000_000, abs=50_000)


def test_an_interrupt_costs_the_cycles_that_the_manual_says(image, pytestconfig):
    page = (pytestconfig.rootpath / "docs/firmware.md").read_text()
    stated = int(re.search(r"costs about (\d+) cycles", page)[1])
    assert int(run(image, b"mq", max_cycles=500_000).output) == pytest.approx(stated, rel=0.15)


def test_a_lock_delays_a_single_shot_and_does_not_lose_it(image):
    assert run(image, b"oq", max_cycles=100_000).output == b"0 1\n"


@pytest.mark.parametrize("bit_level", [False, True])
def test_the_uarts_handler_gets_each_byte_until_it_is_removed(image, bit_level):
    with Simulation(image, max_cycles=100_000, bit_level=bit_level) as simulation:
        for piece in (b"", b"ualready here", b",", b" and later.q"):
            simulation.settle()
            simulation.write(piece)
        assert simulation.wait().output == b"already here, and later.\n"


@pytest.mark.parametrize(
    ("letters", "cause"),
    [
        (b"e", "no end after 5,000,000 cycles"),
        (b"w", "interrupts are off"),
        (b"oww", "waiting for input"),
        (b"t", "trap: misaligned store"),
    ],
)
def test_a_wait_without_end_and_a_trap_are_named(image, letters, cause):
    with pytest.raises(SimulationError, match=cause):
        run(image, letters, max_cycles=5_000_000)


def test_spike_says_that_it_has_no_interrupts(image):
    with pytest.raises(SimulationError, match="needs --device rtl"):
        spike.run(image, b"o", max_cycles=100_000)


def traces_of_hashing(image, secret):
    """The cycles, and all of RAM afterwards."""
    with Simulation(image, max_cycles=500_000, stdin=b"h" + secret + b"q") as simulation:
        result = simulation.wait()
    assert result.output[:32] == hashlib.sha3_256(secret).digest()
    assert int(result.output[32:]) >= 8, "too few interrupts to show anything"
    with Simulation(image, max_cycles=500_000) as simulation:
        simulation.settle()  # Waiting for input leaves its own frames, so both runs must wait.
        simulation.write(b"h" + secret)
        simulation.settle()
        return result.cycles, simulation.state()["ram"]


def test_interrupting_the_library_leaks_no_secret_into_ram_or_time(image):
    first, second = (traces_of_hashing(image, bytes([n]) * 32) for n in (1, 2))
    assert first == second


@pytest.mark.parametrize("line", ["    li \\register, 0\n", "    each_register erase\n"])
def test_the_check_catches_an_entry_that_keeps_the_registers(line, tmp_path, monkeypatch):
    monkeypatch.setattr(firmware, "HAL", shutil.copytree(firmware.HAL, tmp_path / "hal"))
    entry = firmware.HAL / "hal_irq_entry.S"
    entry.write_text(entry.read_text().replace(line, ""))
    # Below what the library wipes, as when a secret is in a register of the program's own.
    entry.write_text(entry.read_text().replace("FRAME_BYTES 112", "FRAME_BYTES 2032"))
    first, second = (traces_of_hashing(build(), bytes([n]) * 32) for n in (1, 2))
    assert first != second


def test_a_program_without_interrupts_links_none_of_them(image):
    def parts(linked):
        names = {function.name for function in elf.functions(linked.elf)}
        return {name for name in names if name.startswith(("hal_irq", "hal_timer", "hal_gpio"))}

    assert parts(image)
    assert not parts(programs.build())
