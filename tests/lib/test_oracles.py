"""Against independent libraries, so that a checkout without the vectors is still tested."""

import hashlib
import random

import pytest
from cryptography.hazmat.primitives.asymmetric import mldsa
from hypothesis import given, settings
from hypothesis import strategies as st

from litepqc.sim.native import Message, Status
from litepqc.sim.native.library import HASHES
from tests.lib.builds import (
    ALGS,
    BACKENDS,
    MLDSA,
    ORACLES,
    flip,
    library,
    oracle_keygen,
    oracle_sign,
    refused,
)

RATES = dict(zip(HASHES, (168, 136, 136, 72), strict=True))
seeds = st.binary(min_size=32, max_size=32)


def expected_hash(function, data, length):
    state = hashlib.new(function.replace("-", "_").lower(), data)
    return state.digest(length) if "SHAKE" in function else state.digest()[:length]


@pytest.mark.parametrize("alg", ALGS)
def test_keys_and_signatures_equal_those_of_dilithium_py(alg):
    seed = random.Random(alg).randbytes(32)
    pk, sk = oracle_keygen(alg, seed)
    sig = oracle_sign(alg, sk, b"firmware")
    for lib in map(library, BACKENDS):
        assert lib.keygen(alg, seed) == (pk, sk)
        assert lib.sign(alg, sk, Message(b"firmware"))[0] == sig
        assert lib.verify(alg, pk, Message(b"firmware"), sig)
        assert not lib.verify(alg, pk, Message(b"firmwarf"), sig)


@pytest.mark.parametrize("name", BACKENDS)
@settings(max_examples=25)
@given(st.sampled_from(MLDSA), seeds, seeds, st.binary(max_size=400), st.binary(max_size=255))
def test_signatures_go_both_ways_with_cryptography(name, alg, seed, rnd, data, context):
    lib, message = library(name), Message(data, context)
    theirs = getattr(mldsa, f"MLDSA{alg[-2:]}PrivateKey").from_seed_bytes(seed)
    pk, sk = lib.keygen(alg, seed)
    assert pk == theirs.public_key().public_bytes_raw()
    theirs.public_key().verify(lib.sign(alg, sk, message, rnd)[0], data, context)
    assert lib.verify(alg, pk, message, theirs.sign(data, context))


def test_every_format_signs_the_standard_s_formatted_message(lib):
    alg = "ML-DSA-44"
    _, sk = lib.keygen(alg, bytes(32))
    digest = hashlib.sha512(b"image").digest()
    formatted = b"\x01\x03ctx" + bytes.fromhex("0609608648016503040203") + digest
    mu = hashlib.shake_256(sk[64:128] + formatted).digest(64)
    rnd = bytes(range(32))
    expected = ORACLES[alg]._sign_internal(sk, formatted, rnd)
    for message in (
        Message(digest, b"ctx", "prehash", "SHA2-512"),
        Message(formatted, format="internal"),
        Message(mu, format="mu"),
    ):
        assert lib.sign(alg, sk, message, rnd)[0] == expected


@pytest.mark.parametrize("alg", ALGS)
def test_a_flipped_bit_in_the_signature_or_the_key_is_refused(lib, alg):
    rng, message = random.Random(1), Message(b"m")
    pk, sk = lib.keygen(alg, bytes(32))
    sig, _ = lib.sign(alg, sk, message)
    for index in (0, 31, -1, -9, -20, *rng.sample(range(len(pk)), 10)):
        mask = 1 << rng.randrange(8)
        assert not lib.verify(alg, pk, message, flip(sig, index, mask))
        assert not lib.verify(alg, flip(pk, index, mask), message, sig)


@pytest.mark.parametrize("function", HASHES)
def test_hashing_is_right_at_every_length_up_to_three_blocks_and_a_byte(lib, function):
    data = random.Random(function).randbytes(3 * RATES[function] + 1)
    for size in range(len(data) + 1):
        length = len(data) - size if "SHAKE" in function else int(function[-3:]) // 8
        assert lib.hash(function, data[:size], length) == expected_hash(
            function, data[:size], length
        )


@pytest.mark.parametrize("name", BACKENDS)
@given(st.sampled_from(HASHES), st.data())
def test_hashing_does_not_depend_on_how_it_is_cut(name, function, draw):
    lib, rate = library(name), RATES[function]
    sizes = st.lists(st.integers(0, 20) | st.sampled_from([rate - 1, rate, rate + 1]), max_size=6)
    pieces = [random.Random(size).randbytes(size) for size in draw.draw(sizes)]
    lengths = draw.draw(sizes) if "SHAKE" in function else [5, 0, 27]
    state = lib.hash_init(function)
    for piece in pieces:
        lib.hash_absorb(state, piece)
    output = b"".join(lib.hash_squeeze(state, length) for length in lengths)
    assert output == expected_hash(function, b"".join(pieces), sum(lengths))


def test_a_long_message_is_hashed_whole(lib):
    data = random.Random(2).randbytes(200_001)
    assert lib.hash("SHAKE-128", data, 70_001) == expected_hash("SHAKE-128", data, 70_001)
    pk, sk = lib.keygen("ML-DSA-44", bytes(32))
    sig, _ = lib.sign("ML-DSA-44", sk, Message(data))
    mldsa.MLDSA44PublicKey.from_public_bytes(pk).verify(sig, data)


def test_hashing_refuses_misuse(lib):
    with refused(Status.LENGTH):
        lib.hash("SHA3-256", b"", 33)
    state = lib.hash_init("SHAKE-256")
    lib.hash_squeeze(state, 1)
    with refused(Status.ARGUMENT):
        lib.hash_absorb(state, b"late")
    lib.call("litepqc_hash_wipe", state)
    with refused(Status.ARGUMENT):
        lib.hash_squeeze(state, 1)
    for unknown in (0, 5, -1):
        with refused(Status.ARGUMENT):
            lib.call("litepqc_hash_init", state, unknown)


@pytest.mark.slow
def test_100000_round_trips_verify():
    lib, rng = library("software"), random.Random(4)
    for index in range(1000):
        alg, seed = ALGS[index % len(ALGS)], rng.randbytes(32)
        pk, sk = lib.keygen(alg, seed)
        key = lib.prepare_private(alg, sk)
        messages = [Message(rng.randbytes(16)) for _ in range(100)]
        signed = [(message, lib.sign(alg, key, message)[0]) for message in messages]
        key = lib.prepare_public(alg, pk)
        for message, sig in signed:
            assert lib.verify(alg, key, message, sig), (alg, seed.hex(), message.data.hex())
