"""The conformance vectors on RTL with the engine: one case of each group, or when slow, all."""

import hashlib
import json
from pathlib import Path

import pytest

from litepqc import Internal, PrivateKey, open_device
from tests import vectors

pytestmark = vectors.needs_vectors

ANSWERS = {"keyGen": ("pk", "sk"), "sigGen": ("signature",), "sigVer": ("testPassed",)}
HINTS = ("reason",)

extent = pytest.mark.parametrize(
    "everything",
    [pytest.param(False, id="one"), pytest.param(True, id="all", marks=pytest.mark.slow)],
)


@pytest.fixture(scope="module")
def engine():
    with open_device("rtl", backend="engine") as device:
        yield device


def chosen(group, everything):
    """The quick run takes the case with the fewest bytes to send, and alternates the verdicts."""
    if everything:
        return group["tests"]
    verdict = group["tgId"] % 2 == 0

    def cost(case):
        if "msg" in case and "len" in case:
            return abs(case["len"] - 8 * 200)  # More than one block.
        return case.get("testPassed", verdict) != verdict, len(case.get("message", ""))

    return [min(group["tests"], key=cost)]


def cases(name, everything):
    for group in vectors.load(name)["testGroups"]:
        for case in chosen(group, everything):
            yield group["parameterSet"], case


@extent
@pytest.mark.parametrize("name", vectors.ACVP_FORM)
def test_acvp_gives_the_answers_that_were_stripped(command, name, everything):
    source = vectors.load(name)
    fields = ANSWERS.get(source.get("mode"), ("md",))
    groups, expected = [], {}
    for group in source["testGroups"]:
        tests = chosen(group, everything)
        stripped = [{k: v for k, v in case.items() if k not in fields + HINTS} for case in tests]
        groups.append(group | {"tests": stripped})
        expected |= {(group["tgId"], c["tcId"]): [str(c[f]).upper() for f in fields] for c in tests}
    Path("prompt.json").write_text(json.dumps(source | {"testGroups": groups}))

    run = command("acvp", "prompt.json", "--backend", "engine")

    assert run.status == 0, run.err
    answers = {
        (group["tgId"], case["tcId"]): [str(case[field]).upper() for field in fields]
        for group in json.loads(run.out)["testGroups"]
        for case in group["tests"]
    }
    assert answers.keys() == expected.keys()
    assert [key for key in expected if answers[key] != expected[key]] == []


@extent
def test_rejection_paths_and_counts(engine, everything):
    for alg, case in cases(vectors.REJECTIONS, everything):
        seed = bytes.fromhex(case["seed"])
        pair = engine.keygen(alg, seed, expanded=True)
        key_hash = hashlib.sha256(pair.public.data + pair.private.expanded).digest()
        assert key_hash == bytes.fromhex(case["keyHash"]), case["tcId"]
        message = Internal(bytes.fromhex(case["message"]))
        signature = engine.sign(PrivateKey(alg, seed=seed), message, deterministic=True)
        digest = hashlib.sha256(signature.data).digest()
        assert digest == bytes.fromhex(case["signatureHash"]), case["tcId"]
        if "rejectionCount" in case:
            assert signature.attempts == case["rejectionCount"] + 1


@extent
def test_round_3_known_answers(engine, everything):
    published = json.dumps(vectors.load("dilithium-r3/nistkat-sha256")).lower()
    digests = 0
    for alg, case in cases(vectors.ROUND3, everything):
        message = bytes.fromhex(case["msg"])
        pair = engine.keygen(alg, bytes.fromhex(case["keygenSeed"]), expanded=True)
        signature = engine.sign(pair.private, message)
        ours = {"pk": pair.public.data, "sk": pair.private.expanded, "sm": signature.data + message}
        assert ours == {name: bytes.fromhex(case[name]) for name in ours}, case["tcId"]
        assert engine.verify(pair.public, message, signature)
        if case["count"] == 0:
            entry = case | {name: value.hex() for name, value in ours.items()}
            names = ("count", "seed", "mlen", "msg", "pk", "sk", "smlen", "sm")
            text = "".join(f"{name} = {str(entry[name]).upper()}\n" for name in names)
            digests += hashlib.sha256(text.encode()).hexdigest() in published
    assert digests == 3


@pytest.mark.slow
@pytest.mark.parametrize("alg", ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"])
def test_accumulated_digest_of_100_keys_and_signatures(engine, alg):
    seeds, digest = hashlib.shake_128().digest(32 * 100), hashlib.shake_128()
    for start in range(0, len(seeds), 32):
        pair = engine.keygen(alg, seeds[start : start + 32])
        signature = engine.sign(pair.private, b"", deterministic=True)
        assert engine.verify(pair.public, b"", signature), start // 32
        digest.update(pair.public.data + signature.data)
    expected = vectors.load("cctv/accumulated")["keygenSign"][alg]["100"]
    assert digest.digest(32) == bytes.fromhex(expected)
