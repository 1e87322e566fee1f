"""The ring of ML-DSA, Z_Q[X] / (X^N + 1), and its transforms in plain integers (FIPS 204, 7.5)."""

from collections.abc import Sequence

Q = 2**23 - 2**13 + 1
N = 256
LOG_N = N.bit_length() - 1
COEFF_BITS = Q.bit_length()

#: A primitive 2N-th root of unity modulo Q.
ZETA = 1753
N_INVERSE = pow(N, -1, Q)


def bit_reverse(value: int, bits: int = LOG_N) -> int:
    """`value` with its low `bits` bits in the opposite order."""
    return sum((value >> i & 1) << (bits - 1 - i) for i in range(bits))


ZETAS = tuple(pow(ZETA, bit_reverse(k), Q) for k in range(N))


def ntt(poly: Sequence[int]) -> list[int]:
    """Algorithm 41. The result is in [0, Q)."""
    w = list(poly)
    m = 0
    for length in (N >> layer for layer in range(1, LOG_N + 1)):
        for start in range(0, N, 2 * length):
            m += 1
            for j in range(start, start + length):
                t = ZETAS[m] * w[j + length]
                w[j], w[j + length] = (w[j] + t) % Q, (w[j] - t) % Q
    return w


def inverse_ntt(poly: Sequence[int]) -> list[int]:
    """Algorithm 42, with its factor 1/N. The result is in [0, Q)."""
    w = list(poly)
    m = N
    for length in (1 << layer for layer in range(LOG_N)):
        for start in range(0, N, 2 * length):
            m -= 1
            for j in range(start, start + length):
                t = w[j]
                w[j], w[j + length] = (t + w[j + length]) % Q, -ZETAS[m] * (t - w[j + length]) % Q
    return [N_INVERSE * coefficient % Q for coefficient in w]
