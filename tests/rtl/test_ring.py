"""The integer transforms that the gateware is compared with."""

import random

from dilithium_py.polynomials.polynomials import PolynomialRing
from kyber_py.polynomials.polynomials import PolynomialRing as KemRing

from litepqc.isa.ring import KEM_Q, N, Q, inverse_ntt, kem_inverse_ntt, kem_ntt, ntt


def test_transforms_agree_with_an_independent_library():
    rng = random.Random(1)
    poly = [rng.randrange(Q) for _ in range(N)]
    ring = PolynomialRing()
    assert ntt(poly) == [c % Q for c in ring(list(poly)).to_ntt().coeffs]
    assert inverse_ntt(poly) == [c % Q for c in ring(list(poly), is_ntt=True).from_ntt().coeffs]


def test_ml_kem_transforms_agree_with_an_independent_library():
    rng = random.Random(3)
    poly = [rng.randrange(KEM_Q) for _ in range(N)]
    ring = KemRing()
    assert kem_ntt(poly) == [c % KEM_Q for c in ring(list(poly)).to_ntt().coeffs]
    back = ring(list(poly), is_ntt=True).from_ntt().coeffs
    assert kem_inverse_ntt(poly) == [c % KEM_Q for c in back]


def test_pointwise_products_are_products_in_the_ring():
    rng = random.Random(2)
    a, b = ([rng.randrange(Q) for _ in range(N)] for _ in range(2))
    schoolbook = [
        sum(a[i] * b[k - i] * (1 if i <= k else -1) for i in range(N)) % Q for k in range(N)
    ]
    assert inverse_ntt([x * y for x, y in zip(ntt(a), ntt(b), strict=True)]) == schoolbook
