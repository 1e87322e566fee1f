"""Bad arguments and bad keys give the right status, zero outputs and unchanged inputs."""

import subprocess
from ctypes import byref, c_size_t, c_uint32

import pytest

from litepqc.sim import native
from litepqc.sim.native import Message, Status
from litepqc.sim.native.library import DETERMINISTIC, PREHASHES, SIZES, alg_id, sized
from tests.lib.builds import ALGS, ORACLES, C, dirty, flip, refused, secrets_at, setting

ALG, SEED, TEXT = "ML-DSA-44", bytes(32), Message(b"message")
PK_BYTES, SK_BYTES, SIG_BYTES = SIZES[ALG]


@pytest.fixture
def keys(lib):
    return lib.keygen(ALG, SEED)


def assert_signing_fails(
    lib, status, sk, message=TEXT, *, alg=1, size=SIG_BYTES, rnd=DETERMINISTIC
):
    sig, before = dirty(size), bytes(bytearray(sk))
    with refused(status):
        lib.call("mldsa_sign", alg, *sized(sig), message, *sized(sk), rnd, None)
    assert sig.raw == bytes(size)
    assert sk == before


def assert_keygen_fails(lib, status, alg=1, sizes=(PK_BYTES, SK_BYTES), seed=SEED):
    pk, sk = map(dirty, sizes)
    with refused(status):
        lib.call("mldsa_keygen", alg, *sized(pk), *sized(sk), seed)
    assert not any(pk.raw + sk.raw)


@pytest.mark.parametrize("size", [0, 1, 255])
def test_a_context_of_up_to_255_bytes_is_bound_to_the_signature(lib, keys, size):
    pk, sk = keys
    message = Message(b"m", b"c" * size)
    sig, _ = lib.sign(ALG, sk, message)
    assert ORACLES[ALG].verify(pk, message.data, sig, message.context)
    assert lib.verify(ALG, pk, message, sig)
    assert not lib.verify(ALG, pk, Message(b"m", b"c" * abs(size - 1)), sig)


@pytest.mark.parametrize(
    ("message", "status"),
    [
        (Message(b"m", bytes(256)), Status.CONTEXT),
        (Message(b"m", bytes(65_536)), Status.CONTEXT),
        (Message(bytes(32), bytes(256), "prehash", "SHA2-256"), Status.CONTEXT),
        (Message(b"m", b"c", "internal"), Status.CONTEXT),
        (Message(bytes(64), b"c", "mu"), Status.CONTEXT),
        (Message(bytes(63), format="mu"), Status.LENGTH),
        (Message(bytes(65), format="mu"), Status.LENGTH),
        (Message(bytes(32), format="prehash"), Status.ARGUMENT),
        (Message(bytes(32), prehash="SHA2-256"), Status.ARGUMENT),
        *((Message(bytes(33), b"", "prehash", name), Status.LENGTH) for name in PREHASHES[::5]),
        (None, Status.ARGUMENT),
    ],
)
def test_a_bad_message_is_refused_everywhere(lib, keys, message, status):
    pk, sk = keys
    assert_signing_fails(lib, status, sk, message)
    for attempt in (
        lambda: lib.verify(ALG, pk, message, bytes(SIG_BYTES)),
        lambda: lib.verify(ALG, lib.prepare_public(ALG, pk), message, bytes(SIG_BYTES)),
        lambda: lib.sign(ALG, lib.prepare_private(ALG, sk), message),
        lambda: lib.stream(ALG, sk, message),
    ):
        with refused(status):
            attempt()


def test_round_3_has_no_context_no_prehash_and_no_randomness(lib):
    _, sk = lib.keygen("Dilithium2", SEED)
    with refused(Status.CONTEXT):
        lib.sign("Dilithium2", sk, Message(b"m", b"c"))
    with refused(Status.ARGUMENT):
        lib.sign("Dilithium2", sk, Message(bytes(32), b"", "prehash", "SHA2-256"))
    with setting(lib, "random_fails", 1):
        assert lib.sign("Dilithium2", sk, TEXT, None) == lib.sign("Dilithium2", sk, TEXT)


@pytest.mark.parametrize("off", [-1, 1])
def test_lengths_one_byte_off_are_refused(lib, keys, off):
    def resized(data):
        return (data + b"\0")[: len(data) + off]

    pk, sk = keys
    sig, _ = lib.sign(ALG, sk, TEXT)
    assert not lib.verify(ALG, pk, TEXT, resized(sig))
    assert_signing_fails(lib, Status.LENGTH, resized(sk))
    assert_signing_fails(lib, Status.LENGTH, sk, size=SIG_BYTES + off)
    assert_keygen_fails(lib, Status.LENGTH, sizes=(PK_BYTES + off, SK_BYTES))
    assert_keygen_fails(lib, Status.LENGTH, sizes=(PK_BYTES, SK_BYTES + off))
    for attempt in (
        lambda: lib.verify(ALG, resized(pk), TEXT, sig),
        lambda: lib.prepare_public(ALG, resized(pk)),
        lambda: lib.prepare_private(ALG, resized(sk)),
        lambda: lib.public_key(ALG, resized(sk)),
        lambda: lib.check_private_key(ALG, resized(sk)),
        lambda: lib.stream(ALG, resized(sk), TEXT),
    ):
        with refused(Status.LENGTH):
            attempt()


@pytest.mark.parametrize("alg", [0, 7, -1])
def test_an_unknown_algorithm_is_refused(lib, keys, alg):
    assert_keygen_fails(lib, Status.ARGUMENT, alg)
    assert_signing_fails(lib, Status.ARGUMENT, keys[1], alg=alg)
    with refused(Status.ARGUMENT):
        lib.call("mldsa_verify", alg, *sized(bytes(SIG_BYTES)), TEXT, *sized(keys[0]))


def test_null_buffers_are_refused(lib, keys):
    pk, sk = map(sized, keys)
    no_pk, no_sk, no_sig = ((None, c_size_t(size)) for size in SIZES[ALG])
    sig = sized(dirty(SIG_BYTES))
    for call in (
        ("mldsa_keygen", 1, *no_pk, *no_sk, SEED),
        ("mldsa_sign", 1, *no_sig, TEXT, *sk, None, None),
        ("mldsa_sign", 1, *sig, TEXT, *no_sk, None, None),
        ("mldsa_verify", 1, *no_sig, TEXT, *pk),
        ("mldsa_verify", 1, *sig, TEXT, *no_pk),
        ("mldsa_prepare_private", None, 1, *sk),
        ("mldsa_prepare_public", None, 1, *pk),
        ("mldsa_sign_prepared", None, *sig, TEXT, None, None),
        ("mldsa_verify_prepared", None, *sig, TEXT),
        ("mldsa_stream_private", None, 1, *sk, TEXT),
        ("litepqc_hash", 1, *no_sig, *pk),
        ("litepqc_hash", 1, *sig, *no_pk),
    ):
        with refused(Status.ARGUMENT):
            lib.call(*call)


def test_null_randomness_comes_from_the_program_s_source(lib, keys):
    with setting(lib, "random_byte", 7):
        assert lib.keygen(ALG, None) == lib.keygen(ALG, b"\7" * 32)
        assert lib.sign(ALG, keys[1], TEXT, None) == lib.sign(ALG, keys[1], TEXT, b"\7" * 32)


def test_a_failed_random_source_gives_an_error_and_no_output(lib, keys):
    with setting(lib, "random_fails", 1):
        assert_keygen_fails(lib, Status.RANDOM, seed=None)
        assert_signing_fails(lib, Status.RANDOM, keys[1], rnd=None)


def test_a_program_without_a_random_source_gets_errors():
    assert_keygen_fails(native.Library(native.build(shared=True)), Status.RANDOM, seed=None)


@pytest.mark.parametrize("alg", ALGS)
def test_a_consistent_private_key_passes_and_gives_its_public_key(lib, alg):
    pk, sk = lib.keygen(alg, SEED)
    assert lib.public_key(alg, sk) == pk
    lib.check_private_key(alg, sk)
    lib.check_private_key(alg, sk, SEED)


@pytest.mark.parametrize("alg", ALGS)
def test_an_inconsistent_private_key_is_refused(lib, alg):
    _, sk = lib.keygen(alg, SEED)
    s1, t0 = secrets_at(alg)
    for index in (0, 64, s1 - 1, s1, t0 - 1, t0, -1):
        pk = dirty(SIZES[alg][0])
        with refused(Status.KEY):
            lib.call("mldsa_public_key", alg_id(alg), *sized(pk), *sized(flip(sk, index)))
        assert not any(pk.raw)
        with refused(Status.KEY):
            lib.check_private_key(alg, flip(sk, index))
    # Only the seed can vouch for K.
    for key, seed in ((flip(sk, 32), SEED), (flip(sk, -1), SEED), (sk, flip(SEED, 0))):
        with refused(Status.KEY):
            lib.check_private_key(alg, key, seed)


@pytest.mark.parametrize("alg", ALGS)
def test_a_secret_just_out_of_range_is_never_used(lib, alg):
    _, sk = lib.keygen(alg, SEED)
    s1, t0 = secrets_at(alg)
    eta = ORACLES[alg].eta
    bits = (2 * eta).bit_length()
    for position in (8 * s1, 8 * t0 - bits):
        number = int.from_bytes(sk, "little") & ~((2**bits - 1) << position)
        bad = (number | (2 * eta + 1) << position).to_bytes(len(sk), "little")
        assert_signing_fails(lib, Status.KEY, bad, alg=alg_id(alg), size=SIZES[alg][2])
        with refused(Status.KEY):
            lib.prepare_private(alg, bad)
        lib.sign(alg, (number | 2 * eta << position).to_bytes(len(sk), "little"), TEXT)


def test_a_refused_call_reports_no_attempts(lib, keys):
    attempts = c_uint32(99)
    with refused(Status.LENGTH):
        lib.call("mldsa_sign", 1, *sized(dirty(1)), TEXT, *sized(keys[1]), None, byref(attempts))
    assert attempts.value == 0


@pytest.mark.parametrize(("macro", "alg"), [("44", "ML-DSA-44"), ("DILITHIUM3", "Dilithium3")])
def test_pqm4_s_interface(macro, alg):
    program = native.build(
        sources=[C / "pqm4_api.c", C / "random_source.c"],
        flags=native.SANITIZERS,
        program_flags=[f"-DLITEPQC_ALG=MLDSA_{macro}"],
    )
    name, pk, signed = subprocess.check_output([program], text=True, timeout=60).split()
    pk, signed, size = bytes.fromhex(pk), bytes.fromhex(signed), SIZES[alg][2]
    assert (name, signed[size:]) == (alg, b"pqm4")
    assert ORACLES[alg].verify(pk, b"pqm4", signed[:size])
