"""The ML-KEM option, against kyber-py and the formulas of FIPS 203."""

import pytest
from kyber_py.polynomials.polynomials import PolynomialRing

from litepqc.isa.engine import Error
from tests.engine import reference
from tests.engine.reference import HASHES, N, to_bytes, to_fields
from tests.engine.rig import FORMAT, SAMPLER

Q = 3329
RING = PolynomialRing()
WIDTHS = (1, 4, 5, 10, 11)


def random_poly(rng):
    return [rng.choice((0, Q - 1, rng.randrange(Q), rng.randrange(Q))) for _ in range(N)]


def compress(poly, d):
    return to_bytes([(2 ** (d + 1) * x + Q) // (2 * Q) % 2**d for x in poly], d)


def decompress(data, d):
    return [(2 * Q * y + 2**d) // 2 ** (d + 1) for y in to_fields(data, d)]


def seed_of(rig, seed):
    result = rig.collect(32)
    rig.store_seed(seed, 32)
    return result()


def test_transforms_mix_with_those_of_ml_dsa(kem_rig, rng):
    rig, polys, other = kem_rig, [random_poly(rng) for _ in range(4)], reference.random_poly(rng)
    for slot, poly in enumerate([*polys, other]):
        rig.put(slot, poly)
    for slot in range(4):
        rig.kem_ntt(64 + slot, slot)
        rig.ntt(4, 4)
        rig.kem_intt(80 + slot, slot)
        rig.intt(4, 4)
    for slot, poly in enumerate(polys):
        assert rig.get(64 + slot) == [x % Q for x in RING(list(poly)).to_ntt().coeffs]
        assert rig.get(80 + slot) == [x % Q for x in RING(list(poly), True).from_ntt().coeffs]
    assert rig.get(4) == other


@pytest.mark.parametrize("slots", [(0, 64, 65, 80), (1, 2, 3, 4)])
def test_accumulates_degree_one_products(kem_rig, rng, slots):
    rig, (a, b, twisted, total), expected = kem_rig, slots, RING([0] * N, True)
    for term in range(4):
        x, y = ([Q - 1] * N,) * 2 if term == 1 else (random_poly(rng), random_poly(rng))
        expected += RING(x, True) * RING(y, True)
        rig.put(a, x)
        rig.put(b, y)
        rig.kem_twist(twisted, b)
        if term == 0:
            rig.kem_mul_even(total, a, b)
        else:
            rig.kem_mul_add_even(total, total, a, b)
        rig.mul(127, a, b)
        rig.kem_mul_add_odd(total, total, a, twisted)
    assert rig.get(total) == [c % Q for c in expected.coeffs]
    assert rig.get(127) == [i * j % reference.Q for i, j in zip(x, y, strict=True)]
    rig.kem_add(total, a, b)
    rig.kem_sub(twisted, a, b)
    assert rig.get(total) == [(i + j) % Q for i, j in zip(x, y, strict=True)]
    assert rig.get(twisted) == [(i - j) % Q for i, j in zip(x, y, strict=True)]


def test_a_product_may_not_replace_its_first_factor(kem_rig):
    kem_rig.kem_twist(5, 5)
    assert kem_rig.settle() == Error.OPERAND


@pytest.mark.parametrize("d", WIDTHS)
def test_compress_and_decompress_for_every_input(kem_rig, d):
    rig = kem_rig
    for first in range(0, Q, N):
        poly = [min(first + i, Q - 1) for i in range(N)]
        rig.put(0, poly)
        result = rig.collect(32 * d, first % 3)
        rig.pack(0, FORMAT[f"KEM{d}"])
        assert result() == compress(poly, d)
    for first in range(0, 2**d, N):
        data = to_bytes([(first + i) % 2**d for i in range(N)], d)
        rig.feed(data, first % 3)
        rig.unpack(0, FORMAT[f"KEM{d}"])
        assert rig.get(0) == decompress(data, d)


def test_twelve_bit_fields_are_reduced_and_checked(kem_rig):
    rig = kem_rig
    for first in (*range(0, 2**12, N), Q - N, Q - N + 1):
        fields = list(range(first, first + N))
        rig.begin()
        rig.feed(to_bytes(fields, 12))
        rig.unpack(0, FORMAT["KEM12"])
        result = rig.collect(384)
        rig.pack(0, FORMAT["KEM12"])
        assert result() == to_bytes([f % Q for f in fields], 12)
        assert rig.status("malformed") == (fields[-1] >= Q)


def test_samplers(kem_rig, rng):
    rig, seed = kem_rig, rng.randbytes(32)
    rig.feed(seed)
    rig.load_seed(1, 32)
    for nonce in range(0, 250, 50):
        rig.sample(0, 1, SAMPLER["KEM_UNIFORM"], nonce << 8 | 1)
        stream = HASHES["SHAKE128"](seed + bytes([1, nonce]), 999)
        assert rig.get(0) == [f for f in to_fields(stream, 12) if f < Q][:N]
        for eta in (2, 3):
            rig.sample(0, 1, SAMPLER[f"CBD{eta}"], nonce)
            halves = to_fields(HASHES["SHAKE256"](seed + bytes([nonce]), 64 * eta), eta)
            pairs = zip(halves[::2], halves[1::2], strict=True)
            assert rig.get(0) == [(x.bit_count() - y.bit_count()) % Q for x, y in pairs]


def test_a_message_passes_through_a_seed(kem_rig, rng):
    rig, poly = kem_rig, random_poly(rng)
    rig.put(0, poly)
    rig.encode_message(0, 3)
    rig.decode_message(1, 3)
    assert seed_of(rig, 3) == compress(poly, 1)
    assert rig.get(1) == decompress(compress(poly, 1), 1)


def test_any_changed_byte_selects_the_other_secret_in_the_same_time(kem_rig, rng):
    rig, poly, secret = kem_rig, random_poly(rng), rng.randbytes(32)
    packed, address = compress(poly, 10) + compress(poly, 4), rig.place(bytes(448), 3)
    rig.put(0, poly)
    timings = set()
    for place in (0, None, 1, 2, 3, 319, 320, 447, rng.randrange(448), None):
        data = bytearray(packed)
        if place is not None:
            data[place] ^= 1 << place % 8
        rig.write(address, bytes(data))
        rig.feed(secret)
        rig.load_seed(0, 32)
        rig.init(0)
        rig.wait()
        rig.restart_trace()
        rig.begin()
        rig.source(address)
        rig.compare_poly(0, FORMAT["KEM10"])
        rig.compare_poly(0, FORMAT["KEM4"])
        rig.squeeze_on_mismatch(0, 32)
        rig.wait(step=0)
        timings.add((rig.unit[rig.board.trace], rig.access(8)))
        assert seed_of(rig, 0) == (secret if place is None else HASHES["SHAKE256"](b"", 32))
    assert len(timings) == 1
