"""Every packed format and the hint encoding, in both directions."""

import pytest

from litepqc.isa.engine import MAX_HINT_POLYS, Error
from tests.engine import reference
from tests.engine.reference import HASHES, PACKINGS, N, Q
from tests.engine.rig import FORMAT, FUNCTION

LARGEST_FIELD = {"ETA2": 4, "ETA4": 8}


def packed_poly(rng, name):
    width = PACKINGS[name][0]
    top = LARGEST_FIELD.get(name, 2**width - 1)
    return reference.to_bytes([rng.choice((0, top, rng.randint(0, top))) for _ in range(N)], width)


def poly_to_pack(rng, name):
    if name in ("T1", "T0"):
        edges = [x % Q for base in (0, 4096, 8192, Q - 4096) for x in range(base - 2, base + 3)]
        return edges + reference.random_poly(rng)[len(edges) :]
    return reference.unpack(name, packed_poly(rng, name))


@pytest.mark.parametrize("misalign", range(4))
def test_unpacks_all_formats_from_one_pointer(rig, rng, misalign):
    names = rng.sample([*PACKINGS] * 2, 2 * len(PACKINGS))
    packed = [packed_poly(rng, name) for name in names]
    rig.feed(b"".join(packed), misalign)
    for slot, name in enumerate(names):
        rig.unpack(8 * slot, FORMAT[name])
    for slot, (name, data) in enumerate(zip(names, packed, strict=True)):
        assert rig.get(8 * slot) == reference.unpack(name, data), name
    assert not rig.status("malformed")


@pytest.mark.parametrize("misalign", range(4))
def test_packs_all_formats_to_memory_and_into_the_sponge(rig, rng, misalign):
    jobs = [(n, how) for n in PACKINGS for how in ("PACK", "ABSORB_POLY", "PACK_ABSORB")]
    rng.shuffle(jobs)
    stored, absorbed = b"", rng.randbytes(misalign)
    rig.init(FUNCTION["SHAKE256"])
    rig.feed(absorbed)
    rig.absorb(misalign)
    for slot, (name, how) in enumerate(jobs):
        poly = poly_to_pack(rng, name)
        rig.put(5 * slot, poly)
        stored += reference.pack(name, poly) if "PACK" in how else b""
        absorbed += reference.pack(name, poly) if "ABSORB" in how else b""
    result = rig.collect(len(stored) + 32, misalign)
    for slot, (name, how) in enumerate(jobs):
        rig.push(how, 5 * slot, FORMAT[name])
    rig.squeeze(32)
    assert result() == stored + HASHES["SHAKE256"](absorbed, 32)


def test_words_may_be_negative(rig, rng):
    poly = [-Q + 1, Q - 1, -1, 0] + [rng.randrange(-Q + 1, Q) for _ in range(N - 4)]
    rig.put(127, poly)
    assert rig.get(127) == [x % Q for x in poly]


@pytest.mark.parametrize("name", LARGEST_FIELD)
def test_a_field_out_of_range_is_malformed_until_begin(rig, name):
    width = PACKINGS[name][0]
    for place in (0, 1, 100, N - 2, N - 1):
        for field in range(LARGEST_FIELD[name], 2**width):
            rig.begin()
            rig.feed(reference.to_bytes([field * (i == place) for i in range(N)], width))
            rig.unpack(3, FORMAT[name])
            rig.wait(step=0)
            assert rig.status("malformed") == (field > LARGEST_FIELD[name])


def hint_polys(rng, k, weight):
    ones = {0, N - 1, k * N - 1, 1, 2, 3}
    ones = set(sorted(ones)[:weight]) | set(rng.sample(range(4, N - 1), max(weight - 6, 0) // 2))
    while len(ones) < weight:
        ones.add(rng.randrange(k * N))
    return [[int(i * N + j in ones) for j in range(N)] for i in range(k)]


@pytest.mark.parametrize(("k", "omega"), [(4, 80), (6, 55), (8, 75)])
def test_hints_both_ways(rig, rng, k, omega):
    for weight in (0, 1, 30, omega - 1, omega):
        polys = hint_polys(rng, k, weight)
        expected = reference.pack_hints(polys, omega)
        rig.feed(expected, rng.randrange(4))
        for slot, poly in enumerate(polys):
            rig.unpack_hint(slot, sum(poly))
        rig.check_padding(omega - weight)
        result = rig.collect(omega + k, rng.randrange(4))
        for slot in range(k):
            rig.pack_hint(slot, omega)
        rig.hint_end(omega)
        assert result() == expected
        assert [rig.get(slot) for slot in range(k)] == polys
        assert not rig.status("malformed")


@pytest.mark.parametrize("indices", [[5, 5], [0, 0], [9, 8], [1, 2, 3, 4, 5, 6, 7, 255, 254]])
def test_indices_that_do_not_rise_are_malformed(rig, indices):
    rig.feed(bytes(indices))
    rig.unpack_hint(0, len(indices))
    rig.wait(step=0)
    assert rig.status("malformed")


def test_any_nonzero_padding_is_malformed(rig):
    for place in range(19):
        rig.begin()
        rig.feed(bytes(1 << place % 8 if i == place else 0 for i in range(19)), place % 4)
        rig.check_padding(18)
        rig.wait(step=0)
        assert rig.status("malformed") == (place < 18)


def test_more_hints_than_omega_stop_inside_the_buffer(rig):
    rig.put(0, [1] * N)
    address = rig.place(bytes(N))
    rig.target(address)
    rig.pack_hint(0, 10)
    assert rig.settle() == Error.SEQUENCE
    rig.unit.tick(500)
    assert rig.read(address, N) == bytes(range(10)).ljust(N, b"\0")


def test_too_many_hint_polynomials_are_an_error(rig):
    for _ in range(MAX_HINT_POLYS + 1):
        rig.pack_hint(0, 10)
    assert rig.settle() == Error.SEQUENCE
