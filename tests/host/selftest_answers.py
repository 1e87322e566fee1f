"""The self-test's known answers, derived from plain integers and the oracle."""

import functools
import hashlib
import itertools

from tests.host import oracle

ALG = "ML-DSA-44"
SCHEME = oracle.SCHEMES[ALG]
Q = 8380417
WORD = 2**32 - 1


def operands():
    x = 0x9E3779B9
    while True:
        x ^= x << 13 & WORD
        x ^= x >> 17
        x ^= x << 5 & WORD
        yield x


def signed(word):
    return word - (word >> 31 << 32)


def pairs():
    stream = operands()
    return itertools.islice(zip(stream, stream, strict=False), 32)


def fold(values):
    return functools.reduce(lambda sum_, value: (sum_ << 7 | sum_ >> 25) + value & WORD, values, 0)


def decompose(r, gamma2):
    r %= Q
    low = (r + gamma2 - 1) % (2 * gamma2) - gamma2 + 1
    return (0, low - 1) if r - low == Q - 1 else ((r - low) // (2 * gamma2), low)


def products():
    for a, b in pairs():
        yield from (a * b, a * b >> 32, signed(a) * signed(b) >> 32, signed(a) * b >> 32)


def xpqc_results():
    for index, pair in enumerate(pairs()):
        a, b = map(signed, pair)
        yield (a * b - signed(a * b * pow(Q, -1, 2**32) & WORD) * Q) >> 32
        yield (a >> 9) % Q
        yield from decompose(a >> 9, (Q - 1) // (32 if index % 2 else 88))


def sums():
    poly = [(signed(x) >> 9) % Q for x in itertools.islice(operands(), 256)]
    cubed = [(x - x**3) % Q for x in poly]
    return {
        "MULTIPLIER_SUM": fold(products()),
        "XPQC_SUM": fold(xpqc_results()),
        "DMA_SUM": fold(poly),
        "NTT_SUM": fold(x % Q for x in SCHEME.R(list(poly)).to_ntt().coeffs),
        "INTT_SUM": fold(x % Q for x in SCHEME.R(list(poly), is_ntt=True).from_ntt().coeffs),
        "PWM_SUM": fold((x + decompose(x, (Q - 1) // 88)[1]) % Q for x in cubed),
    }


def digest(data):
    return hashlib.shake_256(data).digest(8)


def private_key(extreme_t0):
    sk = bytearray(oracle.keys(ALG, bytes(32))[1])
    if extreme_t0:
        sk[896 : 896 + 416] = b"".join(bytes([255 * (byte & 1)]) * 13 for byte in sk[:32])
    return bytes(sk)


def transcript_digest(sk, message):
    signature = SCHEME._sign_internal(sk, oracle.pure(message), bytes(32))
    return digest(oracle.keys(ALG, bytes(32))[0] + sk + signature)
