"""No secret outlives a call: two runs with different secrets must leave the same state behind.

That finds values derived from a secret too, in whatever form they take. The state is Spike's: all
of RAM, the CFU and the engine's model.
"""

import functools
import hashlib
import itertools

import numpy as np
import pytest

from litepqc.sim import spike
from litepqc.sim.native import Message, Status
from litepqc.sim.native.library import alg_id
from tests.lib.builds import GENERATED, KEMS, ORACLES, TARGETS, firmware, library, secrets_at, slow

SCENARIOS = ("sign", "no-randomness", "check", "prepared", "zeroize", "evict", "hash", "keygen")
SCENARIOS += ("check-seed", *(f"job-{polls}" for polls in range(100)))


@functools.cache
def secrets(alg, key, run):
    """A private key with the same rho and tr as the others, and an rnd that takes two attempts."""
    lib = library("software")
    public, sk = (lib.keygen(alg, bytes([n]) * 32)[1] for n in (0, key))
    sk = public[:32] + sk[32:64] + public[64:128] + sk[128:]
    draws = (hashlib.sha256(bytes([run, n])).digest() for n in itertools.count())
    return next(rnd for rnd in draws if lib.sign(alg, sk, Message(b"m"), rnd)[1] == 2), sk


def state_after(image, request, status=Status.OK):
    with spike.Simulation(image, max_cycles=50_000_000) as simulation:
        simulation.settle()
        simulation.write(request)
        simulation.settle()
        assert simulation.read_until(b"\n", 60) == bytes([ord("0") - status]) + b"\n"
        state = simulation.state()
    return {
        name: np.frombuffer(data + bytes(-len(data) % 4), "<u4") for name, data in state.items()
    }


def residue(image, scenario, alg, runs, status=Status.OK, public=()):
    """Where the two runs' states differ, other than by holding `public` words."""
    head = bytes([SCENARIOS.index(scenario), alg_id(alg)])
    first, second = (state_after(image, head + secret + sk, status) for secret, sk in runs)
    found = {}
    for name, words in first.items():
        harmless = np.isin(words, public) & np.isin(second[name], public)
        if len(places := np.flatnonzero((words != second[name]) & ~harmless)):
            found[name] = [hex(4 * place) for place in places[:8]]
    return found


def two_keys(alg):
    return [secrets(alg, run, run) for run in (1, 2)]


@pytest.fixture(scope="module", params=[*TARGETS, "masked", *map(slow, GENERATED)])
def image(request):
    return firmware(request.param, "residue.c")


@pytest.fixture(params=["ML-DSA-65", slow("ML-DSA-44"), slow("ML-DSA-87")])
def alg(request):
    return request.param


@pytest.mark.parametrize(
    ("scenario", "status"),
    [
        ("sign", Status.OK),
        ("no-randomness", Status.RANDOM),
        ("check", Status.KEY),
        ("zeroize", Status.OK),
        ("evict", Status.OK),
        ("hash", Status.OK),
        ("job-0", Status.CANCELLED),
        ("job-4", Status.CANCELLED),
        ("job-99", Status.OK),
    ],
)
def test_nothing_of_the_key_remains(image, alg, scenario, status):
    assert not residue(image, scenario, alg, two_keys(alg), status)


@pytest.mark.parametrize("scenario", ["sign", "prepared"])
def test_nothing_remains_of_a_key_that_is_out_of_range(image, alg, scenario):
    s1, _ = secrets_at(alg)
    runs = [(rnd, sk[:s1] + b"\xff" + sk[s1 + 1 :]) for rnd, sk in two_keys(alg)]
    assert not residue(image, scenario, alg, runs, Status.KEY)


def test_a_prepared_key_keeps_nothing_of_its_signatures(image, alg):
    assert not residue(image, "prepared", alg, [secrets(alg, 1, run) for run in (1, 2)])


@pytest.mark.parametrize("scenario", ["keygen", "check-seed"])
def test_key_generation_leaves_only_the_public_key(image, alg, scenario):
    runs, public = [], [0]
    for seed in (b"1" * 32, b"2" * 32):
        pk, sk = library("software").keygen(alg, seed)
        runs.append((seed, sk))
        public += np.frombuffer(pk + sk[64:128], "<u4").tolist()
        for i, j in itertools.product(range(ORACLES[alg].k), range(ORACLES[alg].l)):
            stream = hashlib.shake_128(pk[:32] + bytes([j, i])).digest(840)
            public += [
                int.from_bytes(stream[n : n + 3], "little") % 2**23 for n in range(0, 840, 3)
            ]
    assert not residue(image, scenario, alg, runs, public=public)


def test_the_check_catches_a_stack_that_is_not_wiped():
    options = {"flags": ["-Wl,--wrap=lpq_wipe_stack"], "defines": {"LEAVE_THE_STACK": 1}}
    image = firmware("software", "residue.c", **options)
    assert list(residue(image, "sign", "ML-DSA-44", two_keys("ML-DSA-44"))) == ["ram"]


def test_the_stack_is_wiped_up_to_the_callers_frame():
    assert spike.run(firmware("software", "wipe_stack.c")).output == b"1024 painted, 0 left\n"


KEM_SCENARIOS = ("keygen", "encaps", "decaps", "check", "no-randomness", "cancel")


@pytest.fixture(scope="module", params=[*TARGETS, *map(slow, GENERATED)])
def kem_image(request):
    return firmware(request.param, "kem_residue.c")


@pytest.fixture(params=[8, slow(7), slow(9)])
def kem(request):
    return request.param


def kem_residue(image, scenario, kem, runs, status=Status.OK):
    """The words in which the states differ. A run is 64 secret bytes, a key and a ciphertext."""
    head = bytes([KEM_SCENARIOS.index(scenario), kem])
    first, second = (state_after(image, head + b"".join(run), status) for run in runs)
    return {(name, 4 * at) for name in first for at in np.flatnonzero(first[name] != second[name])}


def kem_run(kem, key, message):
    pk, sk = KEMS[kem].key_derive(bytes([key]) * 64)
    secret = bytes([message]) * 64
    return secret, sk, KEMS[kem]._encaps_internal(pk, secret[:32])[1]


@pytest.mark.parametrize(
    ("scenario", "status"), [("encaps", Status.OK), ("no-randomness", Status.RANDOM)]
)
def test_encapsulation_leaves_nothing_of_its_secret(kem_image, kem, scenario, status):
    runs = [kem_run(kem, 1, message) for message in (1, 2)]
    assert not kem_residue(kem_image, scenario, kem, runs, status)


def test_decapsulation_leaves_neither_the_key_nor_whether_it_rejected(kem_image, kem):
    secret, sk, ct = kem_run(kem, 1, 1)
    _, other, _ = kem_run(kem, 2, 1)
    s_bytes = 384 * KEMS[kem].k
    wrong, wrong_too = (
        s[:s_bytes] + sk[s_bytes:-32] + s[-32:] for s in (other, kem_run(kem, 3, 1)[1])
    )
    assert not kem_residue(kem_image, "decaps", kem, [(secret, key, ct) for key in (sk, wrong)])
    runs = [(secret, key, ct) for key in (wrong, wrong_too)]
    assert not kem_residue(kem_image, "cancel", kem, runs, Status.CANCELLED)
    assert not kem_residue(kem_image, "check", kem, runs, Status.KEY)
    runs = [(secret, b"\xff\xff" + key[2:], ct) for key in (sk, wrong)]
    assert not kem_residue(kem_image, "decaps", kem, runs, Status.KEY)


def test_kem_key_generation_leaves_only_what_using_the_public_key_does(kem_image, kem):
    runs = [kem_run(kem, number, number) for number in (1, 2)]
    public = kem_residue(kem_image, "encaps", kem, runs)
    # A coefficient of two public matrices is now and then the same, so take its neighbours too.
    public |= {(name, at + step) for name, at in public for step in (-4, 4)}
    assert not kem_residue(kem_image, "keygen", kem, runs) - public
