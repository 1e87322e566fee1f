"""Keys, ciphertexts and secrets against two independent implementations."""

import random

import pytest
from cryptography.hazmat.primitives.asymmetric import mlkem

from tests.kem.calls import ORACLES, SEED, Hosted
from tests.lib.builds import flip, setting

CRYPTOGRAPHY = {
    "ML-KEM-768": (mlkem.MLKEM768PrivateKey, mlkem.MLKEM768PublicKey),
    "ML-KEM-1024": (mlkem.MLKEM1024PrivateKey, mlkem.MLKEM1024PublicKey),
}


def check_against_kyber_py(kem, alg):
    oracle, rng = ORACLES[alg], random.Random(alg)
    seed, message = rng.randbytes(64), rng.randbytes(32)
    pk, sk = kem.keygen(alg, seed)
    assert (pk, sk) == oracle.key_derive(seed)
    secret, ct = kem.encaps(alg, pk, message)
    assert (secret, ct) == oracle._encaps_internal(pk, message)
    assert kem.decaps(alg, sk, ct) == secret
    for other in (rng.randbytes(len(ct)), b"\xff" * len(ct)):
        assert kem.decaps(alg, sk, other) == oracle.decaps(sk, other)


def test_every_byte_is_kyber_pys(kem, alg):
    check_against_kyber_py(kem, alg)


@pytest.mark.slow
def test_three_hash_cores_give_the_same_bytes(alg):
    flags = ("-DENGINE_CORES=3", "-DENGINE_MODEL_CORES=3")
    check_against_kyber_py(Hosted("engine", flags=flags), alg)


@pytest.mark.parametrize("name", CRYPTOGRAPHY)
@pytest.mark.parametrize("rounds", [10, pytest.param(500, marks=pytest.mark.slow)])
def test_secrets_agree_both_ways_with_cryptography(kem, name, rounds):
    private, public = CRYPTOGRAPHY[name]
    rng = random.Random(name)
    for _ in range(rounds):
        seed = rng.randbytes(64)
        pk, sk = kem.keygen(name, seed)
        theirs = private.from_seed_bytes(seed)
        secret, ct = public.from_public_bytes(pk).encapsulate()
        assert kem.decaps(name, sk, ct) == secret, (seed.hex(), ct.hex())
        secret, ct = kem.encaps(name, theirs.public_key().public_bytes_raw(), rng.randbytes(32))
        assert theirs.decapsulate(ct) == secret
        ct = flip(ct, rng.randrange(len(ct)), 1 << rng.randrange(8))
        assert kem.decaps(name, sk, ct) == theirs.decapsulate(ct) != secret


def test_a_change_in_any_part_of_a_ciphertext_gives_the_rejection_secret(kem, alg):
    oracle = ORACLES[alg]
    pk, sk = kem.keygen(alg, SEED)
    ct = kem.encaps(alg, pk, bytes(32))[1]
    starts = range(0, len(ct), 32 * oracle.du)
    # The lowest bit of a field changes no message, so only the comparison can notice it.
    changes = [(start, 1) for start in starts] + [(start - 1, 0x10) for start in starts]
    for index, mask in changes:
        tampered = flip(ct, index, mask)
        assert kem.decaps(alg, sk, tampered) == oracle._J(SEED[32:] + tampered)


def test_randombytes_supplies_what_is_not_given(kem, alg):
    with setting(kem.lib, "random_byte", 7):
        pk, sk = kem.keygen(alg, None)
        assert (pk, sk) == kem.keygen(alg, b"\7" * 64)
        assert kem.encaps(alg, pk, None) == kem.encaps(alg, pk, b"\7" * 32)
    assert kem.public_key(alg, sk) == pk
