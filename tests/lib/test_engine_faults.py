"""The engine fails at each wait in turn: an error, zero outputs, and the next call works."""

import functools
from ctypes import c_uint32

import pytest

from litepqc.sim import native
from litepqc.sim.native import Message, Status
from litepqc.sim.native.library import DETERMINISTIC, SIZES, sized
from tests.lib.builds import KEMS, C, dirty, library, refused, setting

ALG, SEED, TEXT = "ML-DSA-44", bytes(32), Message(b"message")
MANY = 1 << 30
MOST_TRIED = 40
CALLS = ("keygen", "sign", "verify", "public-key", "prepare", "hash")
CALLS += ("kem-keygen", "kem-encaps", "kem-decaps", "kem-public-key")


@pytest.fixture(scope="module", params=["offload", "engine"])
def lib(request):
    options = {"program_flags": ["-Wl,--wrap=engine_port_read"], "shared": True}
    return native.Library(native.build(request.param, sources=[C / "engine_faults.c"], **options))


@functools.cache
def known():
    pk, sk = library("software").keygen(ALG, SEED)
    return pk, sk, library("software").sign(ALG, sk, TEXT)[0]


@functools.cache
def known_kem():
    pk, sk = KEMS[7].key_derive(2 * SEED)
    return pk, sk, *KEMS[7]._encaps_internal(pk, SEED)


def kem_call(name):
    pk, sk, secret, ct = known_kem()
    out_pk, out_sk, out_secret, out_ct = (dirty(len(value)) for value in known_kem())
    return {
        "kem-keygen": (
            ("mlkem_keygen", 7, *sized(out_pk), *sized(out_sk), 2 * SEED),
            [(out_pk, pk), (out_sk, sk)],
        ),
        "kem-encaps": (
            ("mlkem_encaps", 7, *sized(out_ct), out_secret, *sized(pk), SEED),
            [(out_ct, ct), (out_secret, secret)],
        ),
        "kem-decaps": (
            ("mlkem_decaps", 7, out_secret, *sized(ct), *sized(sk)),
            [(out_secret, secret)],
        ),
        "kem-public-key": (("mlkem_public_key", 7, *sized(out_pk), *sized(sk)), [(out_pk, pk)]),
    }[name]


def call(name):
    """A call's function and arguments, and its outputs with their right contents."""
    if name.startswith("kem-"):
        return kem_call(name)
    pk, sk, sig = known()
    out_pk, out_sk, out_sig = map(dirty, SIZES[ALG])
    return {
        "keygen": (
            ("mldsa_keygen", 1, *sized(out_pk), *sized(out_sk), SEED),
            [(out_pk, pk), (out_sk, sk)],
        ),
        "sign": (
            ("mldsa_sign", 1, *sized(out_sig), TEXT, *sized(sk), DETERMINISTIC, None),
            [(out_sig, sig)],
        ),
        "verify": (("mldsa_verify", 1, *sized(sig), TEXT, *sized(pk)), []),
        "public-key": (("mldsa_public_key", 1, *sized(out_pk), *sized(sk)), [(out_pk, pk)]),
        "prepare": (("mldsa_prepare_private", (c_uint32 * 64)(), 1, *sized(sk)), []),
        "hash": (
            ("litepqc_hash", 2, *sized(out_pk), *sized(sk)),
            [(out_pk, library("software").hash("SHAKE-256", sk, len(pk)))],
        ),
    }[name]


def succeed(lib, name):
    """Makes the call, and returns how many reads it took."""
    arguments, outputs = call(name)
    with setting(lib, "reads_left", MANY) as left:
        lib.call(*arguments)
        assert all(out.raw == expected for out, expected in outputs)
        return MANY - left.value


@pytest.mark.parametrize("dies", [0, 1], ids=["error", "silence"])
@pytest.mark.parametrize("name", CALLS)
def test_a_failure_at_any_wait_is_reported(lib, name, dies):
    lib.zeroize()
    reads = succeed(lib, name)
    # `offload` waits hundreds of times in the same few places; try a spread and the last ones.
    spread = range(1, reads + 1, 1 + reads // MOST_TRIED)
    for read in sorted({*spread, *range(max(1, reads - 3), reads + 1)}):
        lib.zeroize()
        arguments, outputs = call(name)
        with setting(lib, "dies", dies), setting(lib, "reads_left", read), refused(Status.HARDWARE):
            lib.call(*arguments)
        assert not any(any(out.raw) for out, _ in outputs), read
        succeed(lib, name)


@pytest.mark.parametrize("during", ["hash", "use"])
def test_a_failure_evicts_the_prepared_key_that_the_reset_erased(lib, during):
    pk, sk, sig = known()
    for prepare, use in (
        (lambda: lib.prepare_private(ALG, sk), lambda key: lib.sign(ALG, key, TEXT)),
        (lambda: lib.prepare_public(ALG, pk), lambda key: lib.verify(ALG, key, TEXT, sig)),
    ):
        key = prepare()
        with setting(lib, "reads_left", 1), refused(Status.HARDWARE):
            use(key) if during == "use" else lib.hash("SHA3-256", b"", 32)
        with refused(Status.EVICTED):
            use(key)
