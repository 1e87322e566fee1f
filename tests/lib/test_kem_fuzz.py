"""Seeded fuzzing of ML-KEM's decoders under ASan and UBSan."""

import subprocess

import pytest

from litepqc.sim import native
from tests.lib.builds import BACKENDS, C, slow


@pytest.mark.parametrize(
    ("name", "rounds"), [("software", 150), *(slow(name, 3000) for name in BACKENDS)]
)
def test_damaged_keys_and_ciphertexts_get_the_right_answer(name, rounds):
    program = native.build(name, sources=[C / "kem_fuzz.c"], flags=native.SANITIZERS)
    run = subprocess.run([program, str(rounds)], capture_output=True, text=True, timeout=3600)
    assert (run.returncode, run.stderr) == (0, "")
    accepted, refused = map(int, run.stdout.split())
    assert accepted + refused == rounds
    assert min(accepted, refused) > rounds // 10
