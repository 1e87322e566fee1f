"""The agreed rate on a board's own top level, as a user of `litepqc sim --board` meets it."""

import hashlib
import json
import random
import subprocess
import time
from unittest import mock

import pytest
from cryptography.hazmat.primitives import serialization

from litepqc import open_device
from litepqc.api import simulated
from litepqc.errors import DeviceResetError
from tests.sim import commands

pytestmark = pytest.mark.slow
HIGHEST = 3_000_000


def test_commands_reach_the_highest_rate_after_a_killed_one_and_after_a_reset(tmp_path):
    def run(command):
        result = commands.litepqc(*command.split(), "--device", process.port, cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        return result.stdout

    message = random.Random(1).randbytes(65536)
    (tmp_path / "message").write_bytes(message)
    sign = "sign --loaded --in message --out signature"
    with commands.sim("--board", "arty-a7-35t") as process:
        run("keygen --out key.pem")
        run("load --key key.pem")
        # By then the first is usually sending, and the second receiving its signature.
        for how in ("--mu-on device", ""):
            words = [*commands.LITEPQC, *f"{sign} {how} --device {process.port}".split()]
            with subprocess.Popen(words, cwd=tmp_path) as killed:
                time.sleep(2.5)
                killed.kill()
            # Filling up the abandoned frame can take a busy computer's simulator over a minute.
            assert json.loads(run("info --timeout 300 --json -"))["baud"] == HIGHEST
        run(f"{sign} --force")

        with open_device(process.port) as device:
            commands.type_line(process, "press reset", "Pressed reset")
            with pytest.raises(DeviceResetError):
                device.hash("SHA3-256", b"")
            assert device.hash("SHA3-256", b"").data == hashlib.sha3_256().digest()
            assert device.link.baud == HIGHEST

    key = serialization.load_pem_private_key((tmp_path / "key.pem").read_bytes(), None)
    key.public_key().verify((tmp_path / "signature").read_bytes(), message)


@pytest.mark.parametrize("ratio", [0.98, 1.02])
def test_the_slowest_board_loses_no_byte_at_its_true_rates_despite_clock_error(ratio):
    data = random.Random(1).randbytes(2000)
    options = {"true_baud": True, "baud_ratio": ratio, "noise_seed": 1, "max_cycles": 20_000_000}
    with simulated.attach_pins(simulated.start_board("ulx3s-85f", **options)) as device:
        link = device.link
        with (
            mock.patch.object(link, "_frame", wraps=link._frame) as sent,
            mock.patch.object(link, "request", wraps=link.request) as requests,
        ):
            assert device.hash("SHAKE-256", data, 500).data == hashlib.shake_256(data).digest(500)
        assert (link.baud, sent.call_count) == (HIGHEST, requests.call_count)
        link.port.simulator.reset()
        link.port.simulator.settle()
        with pytest.raises(DeviceResetError):
            device.zeroize()
