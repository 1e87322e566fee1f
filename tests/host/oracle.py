"""Expected values from dilithium-py and kyber-py, which share no code with the project."""

import functools
import hashlib
import itertools

from dilithium_py import dilithium, ml_dsa
from kyber_py import ml_kem

SCHEMES = {
    "ML-DSA-44": ml_dsa.ML_DSA_44,
    "ML-DSA-65": ml_dsa.ML_DSA_65,
    "ML-DSA-87": ml_dsa.ML_DSA_87,
}
ROUND3 = {
    "Dilithium2": dilithium.Dilithium2,
    "Dilithium3": dilithium.Dilithium3,
    "Dilithium5": dilithium.Dilithium5,
}
KEMS = {f"ML-KEM-{size}": getattr(ml_kem, f"ML_KEM_{size}") for size in (512, 768, 1024)}
SEED, KEM_SEED = bytes(range(32)), bytes(range(64))


@functools.cache
def kem_keys(alg, seed=KEM_SEED):
    return KEMS[alg].key_derive(seed)


@functools.cache
def keys(alg, seed=SEED):
    """The public key and the expanded private key."""
    if alg in SCHEMES:
        return SCHEMES[alg].key_derive(seed)
    scheme = ROUND3[alg]
    saved, scheme.random_bytes = scheme.random_bytes, lambda _: seed
    try:
        return scheme.keygen()
    finally:
        scheme.random_bytes = saved


def pure(message, context=b""):
    return bytes([0, len(context)]) + context + message


@functools.cache
def sign(alg, message, context=b"", rnd=bytes(32), seed=SEED):
    sk = keys(alg, seed)[1]
    if alg in ROUND3:
        return ROUND3[alg].sign(sk, message)
    return SCHEMES[alg]._sign_internal(sk, pure(message, context), rnd)


def verify(alg, pk, message, signature, context=b""):
    return SCHEMES[alg].verify(pk, message, signature, context)


def attempts(alg, sk, m_prime, rnd=bytes(32)):
    """For each iteration of the signing loop, every check that fails; and the mask y."""
    scheme = SCHEMES[alg]
    rho, key, tr, *secrets = scheme._unpack_sk(sk)
    s1, s2, t0 = (vector.to_ntt() for vector in secrets)
    matrix = scheme._expand_matrix_from_seed(rho)
    mu = hashlib.shake_256(tr + m_prime).digest(64)
    mask_seed = hashlib.shake_256(key + rnd + mu).digest(64)
    alpha = 2 * scheme.gamma_2
    for kappa in itertools.count(0, scheme.l):
        y = scheme._expand_mask_vector(mask_seed, kappa)
        w = (matrix @ y.to_ntt()).from_ntt()
        w1 = w.high_bits(alpha).bit_pack_w(scheme.gamma_2)
        seed = hashlib.shake_256(mu + w1).digest(scheme.c_tilde_bytes)
        c = scheme.R.sample_in_ball(seed, scheme.tau).to_ntt()
        cs1, cs2, ct0 = (vector.scale(c).from_ntt() for vector in (s1, s2, t0))
        checks = {
            "z": (y + cs1).check_norm_bound(scheme.gamma_1 - scheme.beta),
            "r0": (w - cs2).low_bits(alpha).check_norm_bound(scheme.gamma_2 - scheme.beta),
            "ct0": ct0.check_norm_bound(scheme.gamma_2),
            "hints": (-ct0).make_hint(w - cs2 + ct0, alpha).sum_hint() > scheme.omega,
        }
        failed = {name for name, fails in checks.items() if fails}
        yield failed, y
        if not failed:
            return
