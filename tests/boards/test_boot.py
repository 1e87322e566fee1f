"""Each board's top level boots and signs, driven by the commands that a user would type."""

import json
import os
import subprocess
import time

import pytest
from cryptography.hazmat.primitives import serialization

from litepqc.boards.catalog import BOARDS
from tests.boards.rig import BIN, power_on, quick, serial_port

DEADLINE = 900
# The only board with the compact profile, which no other test runs in a SoC.
EVERY_TIME = "arty-z7-10"


def litepqc(port, *arguments, cwd=None):
    command = [BIN / "litepqc", *arguments, "--device", port, "--timeout", str(DEADLINE)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=2 * DEADLINE)


def signs(port, folder):
    """Makes a key and a signature on the device, and has OpenSSL's code check both."""
    (folder / "message").write_bytes(b"release 1.0")
    for command in (
        "keygen --alg ML-DSA-44 --out key.pem --pub pub.pem",
        "sign --key key.pem --in message --out message.sig",
    ):
        result = litepqc(port, *command.split(), cwd=folder)
        assert result.returncode == 0, result.stderr
    key = serialization.load_pem_private_key((folder / "key.pem").read_bytes(), None)
    key.public_key().verify((folder / "message.sig").read_bytes(), b"release 1.0")


def await_boot(simulation):
    """The model sleeps once the signer listens. A host that came earlier would try other rates."""
    last = None
    while last != (last := simulation.cycles()):  # Ends at the cycle limit at the latest.
        time.sleep(0.5)


def noise_source(port):
    return json.loads(litepqc(port, "info", "--json", "-").stdout)["noise_source"]


def selftest_led(state, board):
    return state["led"] == (b"\0" if BOARDS[board].rgb_leds else b"\1")


@pytest.mark.parametrize(
    "board", [pytest.param(n, marks=[] if n == EVERY_TIME else pytest.mark.slow) for n in BOARDS]
)
def test_the_board_boots_and_signs(board, tmp_path):
    with power_on(quick(board)) as simulation, serial_port(simulation) as port:
        simulation.snapshot(after=1000)
        await_boot(simulation)
        assert not selftest_led(simulation.snapshots()[0], board)
        assert selftest_led(simulation.state(), board)
        signs(port, tmp_path)


@pytest.mark.slow
def test_the_noise_source_works_until_its_rings_stop():
    design = quick(EVERY_TIME)
    with power_on(design) as simulation, serial_port(simulation) as port:
        await_boot(simulation)
        assert noise_source(port) == "healthy"
        for name in simulation.state():
            if name.endswith("frozen"):
                simulation.flip(name, 0, 1)
        simulation.reset()
        await_boot(simulation)
        assert noise_source(port) == "failed"


@pytest.mark.slow
def test_litex_term_loads_the_signer_through_the_bios(tmp_path):
    design = quick("arty-a7-100t", bios=True)
    keyboard, console = os.openpty()
    with power_on(design, max_cycles=200_000_000) as simulation, serial_port(simulation) as port:
        command = [BIN / "litex_term", port, "--safe", "--kernel", design.firmware.image]
        with subprocess.Popen(
            ["timeout", str(DEADLINE), *command],
            stdin=console,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONUNBUFFERED": "1"},
        ) as terminal:
            booted = any(b"Liftoff" in line for line in terminal.stdout)
            terminal.terminate()
        assert booted
        # The BIOS has switched the custom instructions off; the self-test runs each of them.
        selftest = litepqc(port, "selftest")
        assert selftest.returncode == 0, selftest.stderr
        assert "xpqc" in selftest.stdout
        signs(port, tmp_path)
    os.close(keyboard)
    os.close(console)
