"""The start-up code, the HAL and the ways in which a program can end."""

import dataclasses
import re

import pytest

from litepqc.sim.verilator import SimulationError, run
from litepqc.soc.config import resolve
from litepqc.soc.memory_map import KIB, Memory
from tests.soc.programs import BARE, build


def ask(letters, **options):
    return run(build(), letters + b"q", max_cycles=5_000_000, **options).output.decode().strip()


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_variables_are_initialised_from_random_ram(seed):
    assert ask(b"v", seed=seed) == "28 0 0"


def test_main_gives_the_exit_status():
    assert run(build(), b"q").status == 42


def test_the_largest_number_prints():
    assert ask(b"d") == str(2**64 - 1)


def test_the_timer_keeps_pace_with_the_cycle_counter():
    assert 5000 <= int(ask(b"t")) < 5200


def test_stack_use_is_measured():
    assert 3000 <= int(ask(b"k")) < 3100


def test_a_missing_noise_source_gives_an_error_and_no_bytes():
    assert ask(b"n") == "1 0000000000000000"


@pytest.mark.parametrize("bit_level", [False, True])
def test_every_byte_value_crosses_the_uart(bit_level):
    every = bytes(range(256))
    assert run(build(), b"e" + every + b"q", bit_level=bit_level).output == every + b"\n"


def test_the_uart_tolerates_two_per_cent_and_not_twenty():
    assert ask(b"v", bit_level=True, baud_ratio=1.02) == "28 0 0"
    assert "28" not in ask(b"v", bit_level=True, baud_ratio=1.2)


@pytest.mark.parametrize(
    ("letter", "message"),
    [
        (b"i", r"trap: illegal instruction at 0x2000\w{4} "),
        (b"m", r"trap: misaligned store at 0x2000\w{4} .*mtval 0x40000001"),
        (b"o", "stack overflow"),
        (b"b", "bus error: .*0x30000000"),
        (b"l", r"no end after 3,000,000 cycles \(at pc 0x2000"),
    ],
)
def test_a_failing_program_ends_with_its_cause(letter, message):
    firmware = build(memory=Memory(rom=64 * KIB, ram=16 * KIB))
    with pytest.raises(SimulationError) as caught:
        run(firmware, b"v" + letter + b"q", max_cycles=3_000_000)
    assert re.match(message, str(caught.value))
    assert caught.value.output.startswith(b"28 0 0\n")


def test_waiting_for_input_that_has_ended_is_an_error():
    with pytest.raises(SimulationError, match="waiting for input"):
        run(build(), b"v")


@pytest.mark.parametrize(
    ("options", "needs"),
    [
        ({"config": resolve("standard")}, "engine=true"),
        ({"config": BARE.override(["xpqc_keccak=true"])}, "xpqc_keccak=true"),
        ({"memory": Memory(rom=64 * KIB, ram=512 * KIB)}, "more RAM"),
    ],
)
def test_firmware_for_other_gateware_says_what_it_needs(options, needs):
    firmware = dataclasses.replace(build(**options), config=BARE)
    with pytest.raises(SimulationError, match=f"built for other gateware: it needs {needs}$"):
        run(firmware, b"vq")
