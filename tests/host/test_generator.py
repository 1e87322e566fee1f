"""The device's random generator: its construction, its two sources, and having neither."""

import hashlib
from pathlib import Path

import pytest

from litepqc.protocol import table
from litepqc.protocol.table import Flag, Form, Op, Status
from tests.host import oracle, signers

NOISE_BYTES = 384
KEYGEN = (Op.KEYGEN, table.KEYGEN.pack(alg=1))


def sign(flags=0):
    return Op.SIGN, table.SIGN.pack(alg=1, form=Form.SEED, key_length=32, flags=flags) + oracle.SEED


EK = oracle.kem_keys("ML-KEM-512")[0]
RANDOMISED = (
    KEYGEN,
    sign(),
    (Op.KEM_KEYGEN, table.KEM.pack(alg=7)),
    (Op.ENCAPS, table.KEM.pack(alg=7, key_length=len(EK)) + EK),
)


class Model:
    """The construction of docs/security.md."""

    key = bytes(64)

    def step(self, purpose, data, length):
        output = hashlib.shake_256(bytes([purpose]) + self.key + data).digest(64 + length)
        self.key = output[:64]
        return output[64:]


def with_noise(reads):
    return signers.on_host(
        environment={"NOISE_BYTE": "7", "NOISE_READS": str(reads)},
        sources=(Path(__file__).with_name("scripted_noise.c"),),
        wrap=("hal_entropy_read",),
    )


def data(answer):
    assert answer.code == Status.OK
    return answer.payload[table.COST.size :]


def test_seeds_and_rnd_follow_the_construction(device):
    device.info()
    model = Model()
    for entropy in (b"a" * 32, b"b" * 200):
        device.link.request(Op.SEED, entropy)
        model.step(0, entropy, 0)
        assert data(device.link.request(*KEYGEN))[:32] == model.step(1, b"", 32)
        expected = oracle.sign("ML-DSA-44", b"", rnd=model.step(1, b"", 32))
        assert data(device.link.request(*sign())) == expected


def test_noise_goes_into_every_draw_until_the_source_fails():
    model = Model()
    with with_noise(reads=2) as device:
        assert device.info().noise == "healthy"
        for noise in (b"\7" * NOISE_BYTES, b"\7" * NOISE_BYTES, b""):
            assert data(device.link.request(*KEYGEN))[:32] == model.step(1, noise, 32)
        assert device.info().noise == "failed"


@pytest.mark.parametrize(
    "start", [signers.on_host, lambda: with_noise(0)], ids=["absent", "failed"]
)
def test_without_entropy_only_deterministic_work_succeeds(start):
    with start() as device:
        for _ in ("after reset", "after zeroize"):
            assert not device.info().seeded
            answers = [device.link.request(*request) for request in RANDOMISED]
            assert [(a.code, len(a.payload)) for a in answers] == [(Status.NO_ENTROPY, 16)] * 4
            assert data(device.link.request(*sign(Flag.FIXED))) == oracle.sign("ML-DSA-44", b"")
            assert device.keygen().seed != bytes(32)  # The API seeds the device first.
            device.zeroize()


def test_devices_that_start_alike_make_different_keys():
    with with_noise(9) as first, with_noise(9) as second:
        assert first.keygen().seed != second.keygen().seed
