"""Every published case, on the host build of every backend."""

import hashlib
from itertools import combinations

import pytest
from Crypto.Hash import SHAKE128

from litepqc.isa.xpqc import GROUPS
from litepqc.sim.native import Message
from litepqc.sw import OFFLOAD_UNITS
from tests import vectors
from tests.lib.builds import MLDSA, library

pytestmark = vectors.needs_vectors


def field(case, name, default=""):
    return bytes.fromhex(case.get(name, default))


def digest(name, data):
    if name.startswith("SHAKE"):
        return hashlib.new(name.replace("-", "_").lower(), data).digest(int(name[-3:]) // 4)
    python_name = name.replace("SHA2-", "sha").replace("-", "_").replace("/", "_").lower()
    return hashlib.new(python_name, data).digest()


def message(case):
    if case.get("externalMu"):
        return Message(field(case, "mu"), format="mu")
    data, context = field(case, "message"), field(case, "context")
    if case["signatureInterface"] == "internal":
        return Message(data, format="internal")
    if case["preHash"] == "preHash":
        return Message(digest(case["hashAlg"], data), context, "prehash", case["hashAlg"])
    return Message(data, context)


def check_keygen(lib, case):
    keys = lib.keygen(case["parameterSet"], field(case, "seed"))
    assert keys == (field(case, "pk"), field(case, "sk")), case["tcId"]


def check_siggen(lib, case):
    alg = case["parameterSet"]
    sk = field(case, "sk") or lib.keygen(alg, field(case, "seed"))[1]
    sig, _ = lib.sign(alg, sk, message(case), field(case, "rnd", "00" * 32))
    assert sig == field(case, "signature"), case["tcId"]


def check_sigver(lib, case):
    alg, pk, sig = case["parameterSet"], field(case, "pk"), field(case, "signature")
    for key in (pk, None):
        verdict = lib.verify(alg, key or lib.prepare_public(alg, pk), message(case), sig)
        assert verdict == case["testPassed"], (case["tcId"], case["reason"])


CHECKS = (
    dict.fromkeys(vectors.KEYGEN, check_keygen)
    | dict.fromkeys(vectors.SIGGEN, check_siggen)
    | dict.fromkeys(vectors.SIGVER, check_sigver)
)


@pytest.mark.parametrize("name", CHECKS)
def test_ml_dsa_gives_the_published_answers(lib, name):
    for case in vectors.cases(name):
        CHECKS[name](lib, case)


@pytest.mark.parametrize("name", vectors.HASHES)
def test_hashes_give_the_published_answers(lib, name):
    function = vectors.load(name)["algorithm"]
    for case in vectors.cases(name):
        data, expected = field(case, "msg")[: case["len"] // 8], field(case, "md")
        assert lib.hash(function, data, len(expected)) == expected, case["tcId"]


def test_long_runs_of_rejections_take_the_mask_counter_past_255(lib):
    for case in vectors.cases(vectors.REJECTIONS):
        alg = case["parameterSet"]
        pk, sk = lib.keygen(alg, field(case, "seed"))
        sig, attempts = lib.sign(alg, sk, message(case))
        assert hashlib.sha256(pk + sk).digest() == field(case, "keyHash")
        assert hashlib.sha256(sig).digest() == field(case, "signatureHash")
        if case["testType"] == "rejectionCount":
            assert attempts == case["rejectionCount"] + 1 > 64


def test_round_3_gives_the_published_answers(lib):
    digests = vectors.load("dilithium-r3/nistkat-sha256")
    for case in vectors.cases(vectors.ROUND3):
        alg, text = case["parameterSet"], Message(field(case, "msg"))
        pk, sk = lib.keygen(alg, field(case, "keygenSeed"))
        sig, _ = lib.sign(alg, sk, text)
        ours = {"pk": pk, "sk": sk, "sm": sig + text.data}
        assert ours == {name: field(case, name) for name in ours}, case["tcId"]
        assert lib.verify(alg, pk, text, sig)
        if case["count"] == 0:
            entry = case | {name: value.hex() for name, value in ours.items()}
            names = ("count", "seed", "mlen", "msg", "pk", "sk", "smlen", "sm")
            lines = "".join(f"{name} = {str(entry[name]).upper()}\n" for name in names)
            assert hashlib.sha256(lines.encode()).hexdigest() == digests[alg]["nistkat-sha256"]


def accumulate(lib, alg, count):
    seeds, total = SHAKE128.new(), SHAKE128.new()
    for _ in range(count):
        pk, sk = lib.keygen(alg, seeds.read(32))
        sig, _ = lib.sign(alg, sk, Message(b""))
        assert lib.verify(alg, pk, Message(b""), sig)
        total.update(pk + sig)
    assert total.read(32).hex() == vectors.load("cctv/accumulated")["keygenSign"][alg][str(count)]


@pytest.mark.parametrize("alg", MLDSA)
def test_100_accumulated_signatures(lib, alg):
    accumulate(lib, alg, 100)


@pytest.mark.slow
@pytest.mark.parametrize("alg", MLDSA)
def test_10000_accumulated_signatures(lib, alg):
    accumulate(lib, alg, 10_000)


def check_a_case_of_each_group(lib):
    for name, check in CHECKS.items():
        for case in vectors.cases(name, per_group=2):
            check(lib, case)


@pytest.mark.parametrize(
    "groups",
    [
        ("mul", "reduce"),
        ("round", "keccak"),
        *(pytest.param(tuple(g for g in GROUPS if g != o), marks=pytest.mark.slow) for o in GROUPS),
    ],
    ids="+".join,
)
def test_ise_works_with_instruction_groups_switched_off(groups):
    check_a_case_of_each_group(library("ise", groups=groups))


@pytest.mark.parametrize(
    "units",
    [
        pytest.param(units, marks=[] if units in (("ntt",), ("pwm",)) else pytest.mark.slow)
        for size in range(3)
        for units in combinations(OFFLOAD_UNITS, size)
    ],
    ids="+".join,
)
def test_offload_works_with_any_subset_of_the_units(units):
    check_a_case_of_each_group(library("offload", units=units))


def test_the_engine_backend_works_with_three_hash_cores():
    flags = ("-DENGINE_CORES=3", "-DENGINE_MODEL_CORES=3")
    check_a_case_of_each_group(library("engine", flags=flags))
