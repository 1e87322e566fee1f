"""The rings of ML-DSA and ML-KEM, Z_q[X] / (X^N + 1), and their transforms in plain integers."""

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


def _lengths(zetas: Sequence[int]) -> list[int]:
    """The distance between a butterfly's operands, in each layer of a forward transform."""
    return [N >> layer for layer in range(1, len(zetas).bit_length())]


def _forward(poly: Sequence[int], q: int, zetas: Sequence[int]) -> list[int]:
    w = list(poly)
    m = 0
    for length in _lengths(zetas):
        for start in range(0, N, 2 * length):
            m += 1
            for j in range(start, start + length):
                t = zetas[m] * w[j + length]
                w[j], w[j + length] = (w[j] + t) % q, (w[j] - t) % q
    return w


def _backward(poly: Sequence[int], q: int, zetas: Sequence[int]) -> list[int]:
    w = list(poly)
    m = len(zetas)
    for length in reversed(_lengths(zetas)):
        for start in range(0, N, 2 * length):
            m -= 1
            for j in range(start, start + length):
                t = w[j]
                w[j], w[j + length] = (t + w[j + length]) % q, -zetas[m] * (t - w[j + length]) % q
    factor = pow(len(zetas), -1, q)
    return [factor * coefficient % q for coefficient in w]


def ntt(poly: Sequence[int]) -> list[int]:
    """FIPS 204's algorithm 41. The result is in [0, Q)."""
    return _forward(poly, Q, ZETAS)


def inverse_ntt(poly: Sequence[int]) -> list[int]:
    """FIPS 204's algorithm 42, with its factor 1/N. The result is in [0, Q)."""
    return _backward(poly, Q, ZETAS)


# ML-KEM's ring has the same N, but no 2N-th root of unity, so its transform has seven layers.
KEM_Q = 3329
KEM_COEFF_BITS = KEM_Q.bit_length()
#: A primitive N-th root of unity modulo KEM_Q.
KEM_ZETA = 17
KEM_N_INVERSE = pow(N // 2, -1, KEM_Q)
KEM_ZETAS = tuple(pow(KEM_ZETA, bit_reverse(k, LOG_N - 1), KEM_Q) for k in range(N // 2))
#: Coefficients 2i and 2i + 1 of a transform are a residue modulo X^2 - KEM_GAMMAS[i].
KEM_GAMMAS = tuple(zeta * zeta * KEM_ZETA % KEM_Q for zeta in KEM_ZETAS)


def kem_ntt(poly: Sequence[int]) -> list[int]:
    """FIPS 203's algorithm 9. The result is in [0, KEM_Q)."""
    return _forward(poly, KEM_Q, KEM_ZETAS)


def kem_inverse_ntt(poly: Sequence[int]) -> list[int]:
    """FIPS 203's algorithm 10, with its factor 1/128. The result is in [0, KEM_Q)."""
    return _backward(poly, KEM_Q, KEM_ZETAS)
