"""The peripheral with a run-time modulus: its C API on the SoC, and its bus on its own."""

import random
import struct
from pathlib import Path

import pytest

from litepqc.isa import polymul
from litepqc.isa.polymul import REGISTERS, SLOTS, Operation, Status
from litepqc.isa.ring import N, Q, inverse_ntt, ntt
from litepqc.rtl.polymul import PolyMul
from litepqc.sim.unit import Unit
from litepqc.sim.verilator import run
from litepqc.soc.config import resolve
from litepqc.soc.errors import BuildError
from litepqc.soc.firmware import build_firmware

CONFIG = resolve("standard", ["engine=false", "polymul=true"])
REFUSED = -2
#: The largest suitable prime.
LARGEST = 2_147_483_137


def schoolbook(a, b, q):
    return [sum(a[i] * b[k - i] * (1 if i <= k else -1) for i in range(N)) % q for k in range(N)]


def polynomials(seed, q):
    rng = random.Random(seed)
    return [[rng.randrange(q) for _ in range(N)] for _ in range(2)]


def serve(*calls):
    """Runs polymul_server.c. Gives the polynomial for each "A", and the status of other calls."""
    request = b""
    for letter, *arguments in [*calls, "."]:
        words = [0, 0, 0, *arguments[0]] if letter in "ab" else [*arguments, 0, 0, 0][:3]
        request += letter.encode() + struct.pack(f"<{len(words)}I", *words)
    server = Path(__file__).with_name("polymul_server.c")
    output = run(build_firmware(CONFIG, server, "software"), request, max_cycles=30_000_000).output
    words = (word for (word,) in struct.iter_unpack("<i", output))
    answers = []
    for letter, *_ in calls:
        poly = [next(words) for _ in range(N)] if letter == "A" else None
        status = next(words)
        if letter not in "ab":
            answers.append(poly or status)
    return answers


@pytest.mark.parametrize("q", [7681, 12289, Q, 2_013_265_921, LARGEST])
def test_products_match_schoolbook_multiplication(q):
    for a, b in polynomials(q, q), [[q - 1] * N] * 2:
        assert serve(("q", q), ("a", a), ("b", b), "m", "A") == [0, 0, schoolbook(a, b, q)]


def test_the_modes_are_those_of_fips_204_after_a_change_of_modulus():
    a, b = polynomials(1, Q)
    calls = [("q", 7681), ("q", Q), ("a", a), ("w", 3), ("a", b), ("w", 2)]
    calls += [("f", 0, 3), ("i", 1, 3), ("p", 2, 3, 2)]
    calls += [call for slot in range(SLOTS) for call in (("r", slot), "A")]
    pointwise = [x * y % Q for x, y in zip(a, b, strict=True)]
    assert serve(*calls) == [0] * 7 + [0, ntt(a), 0, inverse_ntt(a), 0, pointwise, 0, a]


def test_an_unsuitable_modulus_is_refused_and_the_last_one_stays():
    # No root of unity; composites that are 1 modulo 512, the last a strong pseudoprime to base 2;
    # a prime that would do but for its 32 bits.
    unsuitable = [0, 1, 2, 3329, 2**31 - 1, 513, 7681 * 12289, 130_561, 3 * 2**30 + 1]
    a, b = polynomials(2, 7681)
    calls = [("q", 7681), *(("q", q) for q in unsuitable), ("a", a), ("b", b), "m", "A"]
    assert serve(*calls) == [0, *[REFUSED] * len(unsuitable), 0, schoolbook(a, b, 7681)]


def test_bad_arguments_are_refused_and_change_nothing():
    assert serve("m", ("w", 0), ("r", 0), ("f", 0, 0)) == [REFUSED] * 4
    good, _ = polynomials(3, 7681)
    bad = [("a", [0] * (N - 1) + [7681]), ("w", 0), "m", ("r", SLOTS), ("f", SLOTS, 0)]
    bad += [("i", 0, 256), ("p", 0, 0, SLOTS)]
    answers = serve(("q", 7681), ("a", good), ("w", 0), *bad, ("r", 0), "A", "z", ("r", 0), "A")
    assert answers == [0, 0, *[REFUSED] * 6, 0, good, 0, 0, [0] * N]


def test_the_example_prints_its_product():
    result = run(build_firmware(CONFIG, "polymul", "software"), max_cycles=10_000_000)
    assert (result.status, result.output) == (0, b"X^0: 13\nX^1: 6\nX^255: 5\n")


def test_a_soc_without_the_peripheral_names_the_switch():
    with pytest.raises(BuildError, match="polymul=true"):
        build_firmware(resolve("standard", ["engine=false"]), "polymul", "software")


@pytest.fixture(scope="module")
def unit():
    return Unit(PolyMul())


def access(unit, name, value=None, index=0):
    bus = unit.module.bus
    unit[bus.adr], unit[bus.dat_w] = REGISTERS[name][0] // 4 + index, value or 0
    unit[bus.we], unit[bus.cyc], unit[bus.stb] = value is not None, 1, 1
    while not unit[bus.ack]:
        unit.tick()
    answer = unit[bus.dat_r]
    unit.tick()
    unit[bus.cyc] = unit[bus.stb] = 0
    return answer


def finish(unit):
    while (status := access(unit, "STATUS")) & Status.BUSY:
        pass
    return status


def test_accesses_while_busy_and_malformed_commands_are_flagged_and_ignored(unit):
    unit.restart(seed=1)
    assert access(unit, "ID") == polymul.ID
    access(unit, "POLYNOMIALS", 77, index=N)
    for intrusion in ("POLYNOMIALS", 5, N), ("POLYNOMIALS", None, N), ("COMMAND", Operation.WIPE):
        access(unit, "COMMAND", Operation.FORWARD)
        assert access(unit, "STATUS") == Status.BUSY
        assert access(unit, *intrusion) == 0
        assert finish(unit) == Status.REFUSED
    for command in Operation.WIPE | 4, Operation.WIPE | SLOTS << 8, Operation.WIPE | 1 << 31:
        access(unit, "COMMAND", command)
        assert access(unit, "STATUS") == Status.REFUSED
    assert access(unit, "POLYNOMIALS", index=N) == 77


def test_timing_and_the_state_after_a_wipe_do_not_depend_on_the_data(unit):
    def outcome(seed):
        # The random tables are the same each time, and any will do to spread the data.
        unit.restart(seed=1)
        access(unit, "MODULUS", Q)
        access(unit, "RADIX_SQUARED", 12345)
        rng = random.Random(seed)
        for index in range(2 * N):
            access(unit, "TWIDDLES", 5003 * index, index)
            access(unit, "SCALES", 7001 * index, index)
        for index in range(SLOTS * N):
            access(unit, "POLYNOMIALS", rng.randrange(Q), index)
        states = []
        for operation in Operation:
            access(unit, "COMMAND", operation)
            assert finish(unit) == 0
            states.append(unit.state())
        return unit.cycles, states[-1], states[-2]

    first, second = outcome(1), outcome(2)
    assert first[:2] == second[:2]
    assert first[2] != second[2]
