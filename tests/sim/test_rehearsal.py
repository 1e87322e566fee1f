"""The signer on the Arty A7-35T's own top level, as a new user meets it."""

import hashlib
import json
import random
from pathlib import Path
from unittest import mock

import pytest
from cryptography.hazmat.primitives import serialization
from dilithium_py.ml_dsa import ML_DSA_65

import litepqc.bench
from litepqc.api import simulated
from litepqc.protocol.table import MAX_MESSAGE
from tests.sim import commands

BOARD = "arty-a7-35t"
MESSAGE = b"release 1.0"


def recorded(op):
    """What `bench` measured for the library's own call."""
    results = json.loads(Path(litepqc.bench.__file__).with_name("cycles.json").read_text())
    wanted = {"profile": "standard", "backend": "engine", "alg": "ML-DSA-65", "op": op}
    wanted |= {"device": "rtl", "settings": []}
    return next(result for result in results["results"] if wanted.items() <= result.items())


def test_keygen_load_and_sign_give_a_hedged_checked_signature_under_the_right_key(tmp_path):
    def run(command):
        result = commands.litepqc(*command.split(), "--device", process.port, cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        return result.stdout

    (tmp_path / "message").write_bytes(MESSAGE)
    with commands.sim("--board", BOARD) as process:
        run("keygen --out key.pem")
        run("load --key key.pem")
        sign = "sign --loaded --in message --json - --out "
        reports = {name: json.loads(run(sign + name)) for name in ("first", "second")}

    key = serialization.load_pem_private_key((tmp_path / "key.pem").read_bytes(), None)
    public, private = ML_DSA_65.key_derive(key.private_bytes_raw())
    signatures = {(tmp_path / name).read_bytes() for name in reports}
    assert all(ML_DSA_65.verify(public, MESSAGE, signature) for signature in signatures)
    assert len(signatures | {ML_DSA_65.sign(private, MESSAGE, deterministic=True)}) == 3

    mean = {op: recorded(op)["mean"] for op in ("sign", "sign-prepared", "verify")}
    for report in reports.values():
        assert report["checked"] is True
        assert report["fingerprint"] == hashlib.shake_256(public).hexdigest(16)
        # The call's own cycles are a matter of luck, so its mean takes their place.
        beside = report["request_cycles"] - report["cycles"]
        assert beside + mean["sign-prepared"] <= 1.1 * (mean["sign"] + mean["verify"])


def test_no_byte_is_lost_and_no_hash_disturbed_while_noise_is_gathered():
    data = random.Random(1).randbytes(MAX_MESSAGE + 1)  # Two pieces, with gathering between them.
    board = simulated.start_board(BOARD, noise_seed=1, max_cycles=2_000_000)
    with simulated.attach(board) as device:
        device.link.timeout = 120
        key = device.keygen("ML-DSA-44", bytes(32))
        with (
            mock.patch.object(board, "write", wraps=board.write) as sends,
            mock.patch.object(device.link, "request", wraps=device.link.request) as requests,
        ):
            device.sign(key.private, MESSAGE)  # It draws, so the device goes for more noise.
            for length in (1, 16, 200, len(data)):
                digest = device.hash("SHAKE-256", data[:length], 32)
                assert digest.data == hashlib.shake_256(data[:length]).digest(32)
        assert sends.call_count == requests.call_count


@pytest.mark.parametrize("bias", [pytest.param(0.9, marks=pytest.mark.slow), 1])
def test_with_bad_noise_the_device_says_so_and_signs_from_the_hosts_seed(bias):
    with simulated.open_board(BOARD, noise_seed=1, noise_bias=bias) as device:
        info = device.info()
        assert (info.noise, info.seeded) == ("failed", False)
        key = device.keygen()
        assert ML_DSA_65.verify(key.public.data, MESSAGE, device.sign(key.private, MESSAGE).data)


@pytest.mark.slow
def test_the_commands_work_at_the_true_rate(tmp_path):
    with commands.sim("--board", BOARD, "--true-baud") as process:
        advice = next(line for line in process.stderr if line.startswith("Pass "))
        port = advice.removeprefix("Pass ").partition(";")[0].split()
        result = commands.litepqc("keygen", "--alg", "ML-DSA-44", "--out", tmp_path / "key", *port)
        assert result.returncode == 0, result.stderr
