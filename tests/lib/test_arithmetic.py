"""The polynomial primitives against the standard's definitions, in plain integers."""

import ctypes
import functools
import hashlib
import random

import numpy as np
import pytest
from dilithium_py.polynomials.polynomials import PolynomialRing

from litepqc.sim import native
from tests import vectors
from tests.lib.builds import C, Q, pointer, polys

GAMMA2 = ((Q - 1) // 88, (Q - 1) // 32)
RING = PolynomialRing()


@functools.cache
def probe(backend):
    return ctypes.PyDLL(str(native.build(backend, sources=[C / "field_probe.c"], shared=True)))


@pytest.fixture(params=["software", "ise"])
def c(request):
    return probe(request.param)


def centred(r, modulus):
    """r mod± modulus."""
    r = r % modulus
    return np.where(r > modulus // 2, r - modulus, r)


def decompose(r, gamma2):
    low = centred(r, 2 * gamma2)
    wraps = r - low == Q - 1
    return np.where(wraps, 0, (r - low) // (2 * gamma2)), low - wraps


def rounding(c, gamma2, offset=0):
    out = np.empty((6, Q), np.int32)
    c.probe_rounding(pointer(out), gamma2, offset)
    return out


@pytest.mark.parametrize("gamma2", GAMMA2)
def test_rounding_is_right_for_every_input(gamma2):
    r = np.arange(Q, dtype=np.int32)
    t0 = centred(r, 2**13)
    high, low = decompose(r, gamma2)
    hinted = np.where(low > 0, high + 1, high - 1) % ((Q - 1) // (2 * gamma2))
    for backend in ("software", "ise"):
        for offset in (0, Q):
            actual = rounding(probe(backend), gamma2, offset)
            for got, wanted in zip(
                actual, ((r - t0) >> 13, t0, high, low, high, hinted), strict=True
            ):
                assert np.array_equal(got, wanted), (backend, np.flatnonzero(got != wanted)[:3])


@pytest.mark.slow
@vectors.needs_vectors
def test_rounding_gives_the_published_digest(c):
    narrow, wide = (rounding(c, gamma2) for gamma2 in GAMMA2)
    r = centred(np.arange(Q, dtype=np.int32), Q)
    columns = [r, abs(r), narrow[0], narrow[1] % Q]
    columns += [x for out in (narrow, wide) for x in (out[2], out[5], out[3], abs(out[3]))]
    total = hashlib.shake_128()
    for start in range(0, Q, 1 << 16):
        values = np.stack([column[start : start + (1 << 16)] for column in columns], axis=1)
        total.update("\n".join([*map(str, values.ravel().tolist()), ""]).encode())
    assert total.hexdigest(32) == vectors.load("cctv/accumulated")["fieldOperations"]


@pytest.mark.parametrize("gamma2", GAMMA2)
def test_make_hint_at_its_edges(c, gamma2):
    edges = [0, 2 * gamma2 - 2, *range(gamma2 - 2, gamma2 + 3)]
    for high in range((Q - 1) // (2 * gamma2)):
        for low in (sign * edge for sign in (1, -1) for edge in edges):
            moved = decompose(np.int64((2 * gamma2 * high + low) % Q), gamma2)[0] != high
            assert c.probe_make_hint(high, low, gamma2) == moved, (high, low)


@pytest.mark.parametrize("position", [0, 1, 2, 3, 255])
def test_the_norm_check_excludes_the_bound_itself(c, position):
    for value, exceeds in ((999, 0), (-999, 0), (1000, 1), (-1000, 1)):
        a = polys([value * (i == position) for i in range(256)])
        assert c.lpq_round_exceeds(pointer(a), 1000) == exceeds


def patterns(limit):
    """Constant, alternating at every scale, and random choices of the two extremes."""
    rng = random.Random(limit)
    yield from ([limit] * 256, [-limit] * 256)
    for bit in range(8):
        yield [limit if i >> bit & 1 else -limit for i in range(256)]
    for _ in range(4):
        yield rng.choices((limit, -limit), k=256)


def test_the_ntt_of_extreme_coefficients_stays_in_its_bound(c):
    for values in patterns(Q - 1):
        a = polys(values)
        c.lpq_ntt(pointer(a), pointer(a))
        assert (a[0, :256] % Q).tolist() == RING([v % Q for v in values]).to_ntt().coeffs
        assert abs(a).max() < 6 * Q


def assert_inverse_of(a, values):
    assert (a[0, :256] % Q).tolist() == RING([v % Q for v in values], True).from_ntt().coeffs
    assert abs(a).max() < 3 * Q // 4


def test_the_longest_accumulation_of_extreme_coefficients_does_not_overflow(c):
    for values in patterns(6 * Q - 1):
        row = [[Q - 1] * 256] * 7 + [[6 * Q - 1] * 256]
        out, a, b = polys([0] * 256), polys(*row), polys(*[values] * 8)
        c.lpq_pwm(pointer(out), pointer(a), pointer(b), 8)
        c.lpq_ntt_inverse(pointer(out))
        assert_inverse_of(out, [sum(r[0] for r in row) * value for value in values])


@pytest.mark.parametrize(("backend", "limit"), [("software", Q - 1), ("ise", 8 * Q - 1)])
def test_the_inverse_ntt_takes_the_largest_sums(backend, limit):
    for values in patterns(limit):
        a = polys(values)
        probe(backend).lpq_ntt_inverse(pointer(a))
        assert_inverse_of(a, [value << 32 for value in values])
