"""The rejection loop: each cause on its own, long runs, and the bound."""

import functools
import random
from ctypes import byref, c_uint32

import pytest

from litepqc.sim.native import Message, Status
from litepqc.sim.native.library import DETERMINISTIC, SIZES, sized
from tests.lib.builds import ORACLES, dirty, library, refused, secrets_at

ALG = "ML-DSA-44"
ORACLE = ORACLES[ALG]


def key_with_t0(large):
    """Signing does not check t0, so `large` extreme coefficients make rare rejections common."""
    coefficients = random.Random(1).choices((-4095, 4096), k=large) + [0] * (1024 - large)
    _, sk = library("software").keygen(ALG, bytes(32))
    packed = sum((4096 - value) << 13 * i for i, value in enumerate(coefficients))
    return sk[: secrets_at(ALG)[1]] + packed.to_bytes(4 * 416, "little")


@functools.cache
def model(sk, mu):
    """Algorithm 7 with all four checks made: the causes of each rejection, and the signature."""
    o, alpha = ORACLE, 2 * ORACLE.gamma_2
    rho, key, _, *secrets = o._unpack_sk(sk)
    s1, s2, t0 = (secret.to_ntt() for secret in secrets)
    matrix, seed = o._expand_matrix_from_seed(rho), o._h(key + DETERMINISTIC + mu, 64)
    causes = []
    while True:
        y = o._expand_mask_vector(seed, o.l * len(causes))
        w = (matrix @ y.to_ntt()).from_ntt()
        challenge = o._h(mu + w.high_bits(alpha).bit_pack_w(o.gamma_2), o.c_tilde_bytes)
        c = o.R.sample_in_ball(challenge, o.tau).to_ntt()
        cs1, cs2, ct0 = (secret.scale(c).from_ntt() for secret in (s1, s2, t0))
        hints = (-ct0).make_hint(w - cs2 + ct0, alpha)
        checks = {
            "z": (y + cs1).check_norm_bound(o.gamma_1 - o.beta),
            "r0": (w - cs2).low_bits(alpha).check_norm_bound(o.gamma_2 - o.beta),
            "ct0": ct0.check_norm_bound(o.gamma_2),
            "hints": hints.sum_hint() > o.omega,
        }
        if not any(checks.values()):
            return causes, o._pack_sig(challenge, y + cs1, hints)
        causes.append([name for name, failed in checks.items() if failed])


def mu(number):
    return bytes([number]) * 64


@pytest.mark.parametrize(
    ("cause", "large", "number"), [("z", 0, 2), ("r0", 0, 0), ("ct0", 512, 64), ("hints", 768, 1)]
)
def test_each_check_alone_rejects_an_attempt(lib, cause, large, number):
    sk = key_with_t0(large)
    causes, sig = model(sk, mu(number))
    assert [cause] in causes
    assert lib.sign(ALG, sk, Message(mu(number), format="mu")) == (sig, len(causes) + 1)


def test_the_mask_counter_passes_255(lib):
    sk = key_with_t0(832)
    causes, sig = model(sk, mu(0))
    assert ORACLE.l * len(causes) > 256
    assert lib.sign(ALG, sk, Message(mu(0), format="mu")) == (sig, len(causes) + 1)


def test_the_loop_ends_in_an_error_and_no_output(lib):
    sk, message = key_with_t0(1024), Message(mu(0), format="mu")
    sig, attempts = dirty(SIZES[ALG][2]), c_uint32()
    with refused(Status.ATTEMPTS):
        lib.call("mldsa_sign", 1, *sized(sig), message, *sized(sk), DETERMINISTIC, byref(attempts))
    assert attempts.value == 821
    assert not any(sig.raw)
