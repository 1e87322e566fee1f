"""`litepqc bench --impl` and pqm4's programs."""

import hashlib
import json
import re
import shutil
import struct
from pathlib import Path

import pytest
from dilithium_py.ml_dsa import ML_DSA_44
from kyber_py.ml_kem import ML_KEM_512

TOY = Path(__file__).with_name("toy")
SPIKE = ["--device", "spike"]
Q = 8380417


def toy_keys(seed):
    """The toy scheme again, with a schoolbook product in place of any NTT."""
    words = struct.unpack("<512i", hashlib.shake_128(seed).digest(2048))
    product = [0] * 512
    for i, a in enumerate(words[:256]):
        for j, b in enumerate(words[256:]):
            product[i + j] += a * b
    folded = [(product[i] - product[i + 256]) % Q for i in range(256)]
    public = hashlib.shake_256(struct.pack("<256i", *folded)).digest(48)
    return public, seed + public


@pytest.fixture
def copy(tmp_path):
    """A copy of the toy with one text replaced."""

    def make(file, old, new):
        folder = shutil.copytree(TOY, tmp_path / "my scheme")
        text = (folder / file).read_text()
        assert old in text
        (folder / file).write_text(text.replace(old, new))
        return folder

    return make


def test_patching_keeps_the_answers_and_saves_cycles(litepqc):
    before = {path: path.read_bytes() for path in TOY.iterdir()}
    words = ["--impl", TOY, "--op", "keygen", "--backend", "software", "--backend", "ise"]
    plain, patched = litepqc.bench(*words)
    expected = hashlib.sha256(b"".join(toy_keys(bytes(32)))).hexdigest()
    assert plain["output_sha256"] == patched["output_sha256"] == expected
    assert (plain["alg"], plain["impl"], plain["patched"]) == ("Toy", "bench/toy", [])
    assert len(patched["patched"]) == 3 and patched["mean"] < plain["mean"] / 2
    assert 3072 < plain["stack_bytes"] < 5000  # Three polynomials, and a sponge.
    assert before == {path: path.read_bytes() for path in TOY.iterdir()}


@pytest.mark.parametrize("backend", ["offload", "engine"])
def test_folder_hashes_on_the_hash_unit(litepqc, tmp_path, backend):
    (path := tmp_path / "messages.json").write_text(json.dumps(["abc"]))
    words = ["--impl", TOY, "--op", "sign", "--backend", backend, "--messages", path]
    (result,) = litepqc.bench(*words, *SPIKE * (backend == "engine"))
    signed = hashlib.sha3_256(toy_keys(bytes(32))[0] + b"abc").digest() + b"abc"
    assert result["output_sha256"] == hashlib.sha256(signed).hexdigest()
    assert backend == "engine" or result["busy"]["hash"] > 0


OWN_HASH = """
#include <string.h>
#include "api.h"
__attribute__((noipa)) static void KeccakF1600_StatePermute(u8 *state) { state[0] ^= 1; }
int crypto_sign_keypair(u8 *pk, u8 *sk) { KeccakF1600_StatePermute(pk); return 0; }
int crypto_sign(u8 *sm, unsigned long long *smlen, const u8 *m, unsigned long long mlen,
                const u8 *ctx, size_t ctxlen, const u8 *sk) {
    memset(sm, 7, 2420);
    memcpy(sm + 2420, m, mlen);
    *smlen = 2420 + mlen;
    return 0;
}
int crypto_sign_open(u8 *m, unsigned long long *mlen, const u8 *sm, unsigned long long smlen,
                     const u8 *ctx, size_t ctxlen, const u8 *pk) {
    memcpy(m, sm + 2420, *mlen = smlen - 2420);
    return sm[smlen / 2] != 7;
}
"""


def test_folder_that_hashes_by_itself_is_not_called_an_engine_run(litepqc, tmp_path, copy):
    (folder := tmp_path / "own").mkdir()
    (folder / "api.h").write_text(WRAPPER_API)
    unused = '#include "fips202.h"\nvoid unused(u8 *out) { shake128(out, 1, out, 1); }'
    (folder / "sign.c").write_text(OWN_HASH + unused)
    words = [*SPIKE, "--op", "keygen", "--no-oracle", "--backend", "engine"]
    (alone,) = litepqc.bench("--impl", folder, *words, "--backend", "software")
    assert (alone["backend"], alone["own_hash"]) == ("software", True)

    own = "void keccakf1600(void); keccakf1600();"
    mixed = copy("sign.c", ANCHOR, ANCHOR + own)
    (mixed / "own.c").write_text('void keccakf1600(void) { __asm__ volatile("nop; nop"); }')
    for path, own_hash in ((TOY, False), (mixed, True)):
        results = litepqc.bench("--impl", path, *words, "--backend", "software")
        labels = [(r["backend"], r["own_hash"]) for r in results]
        assert labels == [("engine", own_hash), ("software", own_hash)]


# ML-DSA's sizes, with no prefix, a context, and the lengths of NIST's first interface.
WRAPPER_API = """
#include <stddef.h>
#define CRYPTO_PUBLICKEYBYTES 1312
#define CRYPTO_SECRETKEYBYTES 2560
#define CRYPTO_BYTES 2420
typedef unsigned char u8;
int crypto_sign_keypair(u8 *, u8 *);
int crypto_sign(u8 *, unsigned long long *, const u8 *, unsigned long long, const u8 *, size_t,
                const u8 *);
int crypto_sign_open(u8 *, unsigned long long *, const u8 *, unsigned long long, const u8 *, size_t,
                     const u8 *);
"""
WRAPPER = """
#include <string.h>
#include "api.h"
#include "litepqc/mldsa.h"
int crypto_sign_keypair(u8 *pk, u8 *sk) { return mldsa_keygen(1, pk, 1312, sk, 2560, NULL); }
int crypto_sign(u8 *sm, unsigned long long *smlen, const u8 *m, unsigned long long mlen,
                const u8 *ctx, size_t ctxlen, const u8 *sk) {
    mldsa_message message = {m, mlen, ctx, ctxlen, FORMAT, 0};
    memcpy(sm + 2420, m, mlen);
    *smlen = 2420 + mlen;
    return mldsa_sign(1, sm, 2420, &message, sk, 2560, NULL, NULL);
}
int crypto_sign_open(u8 *m, unsigned long long *mlen, const u8 *sm, unsigned long long smlen,
                     const u8 *ctx, size_t ctxlen, const u8 *pk) {
    mldsa_message message = {sm + 2420, smlen - 2420, ctx, ctxlen, FORMAT, 0};
    memcpy(m, message.data, *mlen = message.len);
    return mldsa_verify(1, sm, 2420, &message, pk, 1312);
}
"""


def test_folder_with_known_sizes_is_held_to_the_oracle(litepqc, tmp_path):
    (tmp_path / "api.h").write_text(WRAPPER_API)
    (tmp_path / "test_main.c").write_text("int main(void) { return 0; }")
    words = ["--impl", tmp_path, *SPIKE, "--runs", 1, "--cflags=-O2"]
    (tmp_path / "sign.c").write_text(WRAPPER.replace("FORMAT", "MLDSA_PURE"))
    results = litepqc.bench(*words)
    assert all(r["alg"] == "ML-DSA-44" and "dilithium-py" in r["checked_by"] for r in results)
    assert "holds ML-DSA-44, not ML-DSA-65" in litepqc.error("bench", *words, "--alg", "ML-DSA-65")
    assert "does not define" in litepqc.error("bench", *words, "--backend", "ise")

    # The draft of FIPS 204 had no domain separation.
    (tmp_path / "sign.c").write_text(WRAPPER.replace("FORMAT", "MLDSA_INTERNAL"))
    assert "--no-oracle" in litepqc.error("bench", *words, "--op", "sign", status=1)
    assert litepqc.bench(*words, "--no-oracle")[1]["checked_by"] == "its own verification"


def test_scheme_that_accepts_everything_is_caught(litepqc, copy):
    folder = copy("sign.c", "        return -1;", "")
    words = ["bench", "--impl", folder, *SPIKE]
    assert "altered signature verifies" in litepqc.error(*words, "--op", "verify", status=1)
    assert "ERROR Signature did verify" in litepqc(*words, "--pqm4", "test", status=1)


ANCHOR = "    poly product;"


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("sign.c", ANCHOR, "poly product", r"sign\.c:\d+:\d+: error"),
        ("sign.c", ANCHOR, ANCHOR + "void lost(void); lost();", "undefined reference to `lost"),
        ("sign.c", ANCHOR, ANCHOR + "static volatile char big[300000]; big[0]++;", "does not fit"),
        ("sign.c", ANCHOR, ANCHOR + "__builtin_trap();", "trap: breakpoint"),
        ("sign.c", ANCHOR, ANCHOR + "for (;;) {}", "no end after 3,000,000"),
        ("api.h", "CRYPTO_PUBLICKEYBYTES", "PK_BYTES", "no api.h that defines"),
        ("api.h", "crypto_sign(", "sign(", "does not declare TOY_CLEAN_crypto_sign"),
    ],
    ids=["syntax", "link", "size", "trap", "endless", "sizes", "calls"],
)
def test_bad_folder_is_explained(litepqc, copy, file, old, new, complaint):
    words = ["--impl", copy(file, old, new), "--op", "keygen", "--max-cycles", 3_000_000]
    assert re.search(complaint, litepqc.error("bench", *SPIKE, *words, "--cflags=-O2"))


@pytest.mark.parametrize("words", [("--impl", TOY), ("--pqm4", "hashing")], ids=["impl", "hashing"])
def test_what_a_masked_soc_cannot_measure_is_sent_to_another_profile(litepqc, words):
    assert "another --profile" in litepqc.error("bench", *SPIKE, "--profile", "masked", *words)


def test_interleaved_hashes_run_on_the_hash_unit(litepqc, copy):
    start = "    sha3_256_inc_init(&state);"
    folder = copy("sign.c", start, start + "shake128(out, 1, pk, 1);")
    words = ["--impl", folder, *SPIKE, "--op", "sign", "--runs", 1]
    plain, engine = litepqc.bench(*words, "--backend", "software", "--backend", "engine")
    assert engine["output_sha256"] == plain["output_sha256"] and engine["mean"] < plain["mean"] / 4


def test_missing_or_empty_folder_is_explained(litepqc, tmp_path):
    assert "not a folder" in litepqc.error("bench", "--impl", tmp_path / "none")
    assert "no C or assembly source" in litepqc.error("bench", "--impl", tmp_path)


def numbers(text):
    return {label: int(value) for label, value in re.findall(r"^(.+):\n(\d+)\n", text, re.M)}


def test_speed_has_pqm4s_format(litepqc):
    text = litepqc("bench", "--pqm4", "speed", "--alg", "ML-DSA-44", "--runs", 2)
    iteration = r"keypair cycles:\n\d+\nsign cycles:\n\d+\nverify cycles:\n\d+\n\+\n"
    assert re.fullmatch(rf"=+\n({iteration}){{2}}#\n", text)


@pytest.mark.parametrize("scheme", [["--backend", "software"], ["--impl", TOY]], ids=["own", "toy"])
def test_hashing_is_a_part_of_each_operation(litepqc, scheme):
    found = numbers(litepqc("bench", "--pqm4", "hashing", *SPIKE, *scheme))
    for op in ("keypair", "sign", "verify"):
        assert 10_000 < found[f"{op} hash cycles"] < found[f"{op} cycles"]


def test_stack_sees_the_locals_of_the_scheme(litepqc):
    text = litepqc("bench", "--pqm4", "stack", *SPIKE, "--impl", TOY)
    found = numbers(text)
    assert 200 < found["sign stack usage"] < 3072 < found["keypair stack usage"]
    assert text.endswith("Signature valid!\n\n#\n")


def test_test_program_passes_and_sees_an_overrun(litepqc, copy):
    text = litepqc("bench", "--pqm4", "test", *SPIKE, "--runs", 2)
    assert text.count("OK Signature") == 4 and "ERROR" not in text
    folder = copy("sign.c", ANCHOR, ANCHOR + "pk[PK_BYTES] = 0;")
    words = ["bench", "--pqm4", "test", *SPIKE, "--impl", folder]
    assert "ERROR canary overwritten" in litepqc(*words, status=1)


def test_testvectors_are_valid_and_come_from_pqm4s_random_stream(litepqc):
    lines = litepqc("bench", "--pqm4", "testvectors", *SPIKE, "--alg", "ML-DSA-44").split()
    values = [bytes.fromhex(line) for line in lines[1:-1]]
    assert [len(signed) - 2420 for signed in values[2::3]] == [0, *(2**n for n in range(11))]
    for public, signed in zip(values[::3], values[2::3], strict=True):
        assert ML_DSA_44.verify(public, signed[2420:], signed[:2420])
    # What pqm4's own program (mupq ddccced) prints for PQClean's ml-dsa-44/clean (3730b32).
    digest = hashlib.sha256(b"".join(values)).hexdigest()
    assert digest == "261bb7774f536c5c6524f3f80ec297dec2f5f4201e25c90e8e2ec90a89a1b715"


def test_a_kem_has_pqm4s_programs_too(litepqc):
    words = ["bench", *SPIKE, "--alg", "ML-KEM-512", "--backend", "software", "--pqm4"]
    found = numbers(litepqc(*words, "hashing")) | numbers(litepqc(*words, "stack"))
    for op in ("keypair", "encaps", "decaps"):
        assert 10_000 < found[f"{op} hash cycles"] < found[f"{op} cycles"]
        assert found[f"{op} stack usage"] > 200
    values = [bytes.fromhex(line) for line in litepqc(*words, "testvectors").split()[1:-1]]
    for _, private, ciphertext, sent, received in (values[:5], values[5:]):
        assert ML_KEM_512.decaps(private, ciphertext) == sent == received
