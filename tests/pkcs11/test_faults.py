"""The module under sanitizers, with a faulty line or a hostile device behind its port."""

import contextlib
import os
import random
import subprocess
import zlib
from collections import Counter
from pathlib import Path
from unittest import mock

import pytest

from litepqc.api.terminal import Terminal
from litepqc.errors import LinkError
from litepqc.pkcs11 import build
from litepqc.protocol import frames, table
from litepqc.protocol.table import Status
from litepqc.sim import native
from tests.host import oracle, tokens
from tests.host.test_fuzz import EDGES, mutate
from tests.host.test_link_faults import BYTE_FAULTS, FaultyPort
from tests.host.test_link_rates import BUILT, device_rate, pins
from tests.host.tokens import ALG, PIN

OK, DEVICE_ERROR, DEVICE_REMOVED, TOKEN_NOT_PRESENT = 0, 0x30, 0x32, 0xE0
STEPS = ("read", "list", "sign", "forge", "store", "derive")


class Client:
    """Runs client.c, and serves its port while a step lasts."""

    def __init__(self, signer, path, sanitizers=native.SANITIZERS):
        self.signer, self.path = signer, path
        program = build.build(program=[Path(__file__).with_name("client.c")], flags=sanitizers)
        # The module's patience follows the timeout.
        environment = os.environ | {"LITEPQC_DEVICE": str(path), "LITEPQC_TIMEOUT": "8"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([program, PIN], env=environment, text=True, **pipes)
        self.plugged = contextlib.ExitStack()
        self.plug()

    def plug(self):
        self.terminal = self.plugged.enter_context(Terminal(self.signer))
        self.path.symlink_to(self.terminal.path)
        self.plugged.callback(self.path.unlink)

    def __call__(self, step):
        print(step, file=self.process.stdin, flush=True)
        output = self.process.stdout.fileno()
        try:
            while output not in self.terminal.relay(60, [output]):
                pass
        except LinkError:
            self.plugged.close()
        line = self.process.stdout.readline()
        assert line, f"the client died with status {self.process.wait()}"
        if not self.path.exists():
            self.plug()
        return tuple(map(int, line.split()))

    def __enter__(self):
        return self

    def __exit__(self, error, *_):
        with self.plugged, contextlib.closing(self.signer), self.process:
            if error:
                self.process.kill()
        assert error or self.process.returncode == 0  # Leaks show only now.


@pytest.fixture
def public_key(flash):
    """Of the key that the client's steps use."""
    tokens.write(flash, tokens.banks("key"))
    return oracle.keys(ALG, tokens.seed_of("key"))[0]


class Between:
    """Stands between a terminal and a signer."""

    def __init__(self, signer):
        self.signer = signer
        self.fileno, self.close = signer.fileno, signer.close

    def write(self, data):
        self.signer.write(data)


class FaultyLine(Between):
    def __init__(self, signer):
        super().__init__(signer)
        self.port = FaultyPort(signer, patience=None)

    def write(self, data):
        self.port.cutting = False
        self.signer.write(self.port.through("out", data))

    def read(self, size, timeout):
        data = self.signer.read(size, timeout)
        return b"" if self.port.cutting else self.port.through("in", data)


def undisturbed(client, public_key):
    results = {step: client(step) for step in STEPS}
    assert {rv for rv, _ in results.values()} == {OK}
    assert results["read"] == (OK, zlib.crc32(public_key))
    signature = oracle.sign(ALG, b"release\0", b"re", seed=tokens.seed_of("key"))
    assert results["sign"] == (OK, zlib.crc32(signature))
    return results


@pytest.mark.parametrize("count", [70, pytest.param(700, marks=pytest.mark.slow)])
def test_seeded_faults_give_the_right_answer_or_the_right_code(flash, public_key, tmp_path, count):
    """A reset or an unplugging may fail the call. Nothing may fail the next."""
    allowed = {"reset": {DEVICE_ERROR}, "vanish": {DEVICE_REMOVED, TOKEN_NOT_PRESENT}}
    kinds, line = (*BYTE_FAULTS, *allowed), FaultyLine(tokens.process(flash))
    sizes, happened, failed = {}, Counter(), Counter()
    with Client(line, tmp_path / "port") as client:
        expected = undisturbed(client, public_key)
        for step in STEPS:
            line.port.arm(None, None, 0)
            client(step)
            sizes[step] = line.port.passed
        for seed in range(count):
            rng = random.Random(seed)
            kind, direction = kinds[seed % len(kinds)], rng.choice(["out", "in"])
            # A reset between two calls ends a session's key, as another test shows.
            step = rng.choice([s for s in STEPS if (kind, s) != ("reset", "derive")])
            offset = rng.randrange(rng.choice([400, 10**6, 10**6])) % sizes[step][direction]
            line.port.arm(kind, direction, offset, seed)
            result = client(step)
            where = f"seed {seed}: {kind} at byte {offset} going {direction} in {step}"
            assert result == expected[step] or result[0] in allowed.get(kind, ()), where
            happened[kind] += line.port.kind is None
            failed[kind] += result[0] != OK
            line.port.arm(None, None, 0)
            if kind in allowed:
                assert client("recover") == (OK, 0), where
        assert client("list") == expected["list"]
    assert happened.total() > 0.8 * count, happened
    assert all(failed[kind] > happened[kind] / 3 for kind in allowed), failed


class LaggingDevice(Between):
    """Loses the first request, and is then one frame behind until it has had `count` of them."""

    def __init__(self, signer, count):
        super().__init__(signer)
        self.count, self.held, self.zeros, self.fillers = count, [], 0, []
        self.read, self._decoder = signer.read, frames.Decoder(table.REQUEST_MAGIC)

    def write(self, data):
        if len(self.fillers) == self.count:
            return self.signer.write(data)
        self.zeros += data.count(0)
        for frame in self._decoder.feed(data):
            self.fillers.append(self.zeros)
            self.zeros, late = 0, self.held
            self.held = [frames.encode(frame)] if len(self.fillers) > 1 else []
            self.signer.write(b"".join(late + self.held * (len(self.fillers) == self.count)))


def test_fillers_shrink_once_a_slow_device_has_answered_a_probe(flash, public_key, tmp_path):
    device = LaggingDevice(tokens.process(flash), 5)
    with Client(device, tmp_path / "port") as client:
        assert client("read") == (OK, zlib.crc32(public_key))
    # The second probe brings the first one's answer, which the third may just miss.
    _, first, second, _, last = device.fillers
    assert last < 256 <= first < second


class HostileDevice(Between):
    """Alters one answer in `odds`, and gives it right checksums again."""

    def __init__(self, signer, rng):
        super().__init__(signer)
        self.rng, self.odds = rng, None
        self._decoder = frames.Decoder()

    def read(self, size, timeout):
        answers = self._decoder.feed(self.signer.read(size, timeout))
        return b"".join(map(self._encode, answers))

    def _encode(self, frame):
        rng = self.rng
        # Most answers are the short ones that open a call, so those are spared more often.
        if self.odds is None or rng.randrange(self.odds * (1 if len(frame.payload) > 120 else 8)):
            return frames.encode(frame, table.RESPONSE_MAGIC)
        payload = bytearray(frame.payload)
        # The fields of LIST, but for the cost of scrypt, which is slow where it is allowed.
        store = table.COST.size + rng.randrange(table.STORE.size)
        entry = len(payload) - 1 - rng.randrange(8)
        for at in rng.choice([[], [store], [entry]]):
            payload[at % len(payload)] = rng.choice([*EDGES[1:15], 17]) % 256
        changes = [
            {"payload": bytes(payload)},
            {"payload": bytes(payload)},
            {"payload": mutate(rng, frame.payload)},
            {"payload": mutate(rng, frame.payload)},
            {"payload": rng.randbytes(rng.choice([0, 1, 24, 16384, 16385, 60000]))},
            {"code": rng.choice([*Status, 255])},
            rng.choice([{"version": 3}, {"session": 0}, {"sequence": frame.sequence + 1}]),
        ]
        return frames.encode(frame._replace(**rng.choice(changes)), table.RESPONSE_MAGIC)


@pytest.mark.parametrize(
    ("seed", "count"), [(0, 150), *(pytest.param(n, 1000, marks=pytest.mark.slow) for n in (1, 2))]
)
def test_the_module_survives_fuzzed_answers(flash, public_key, tmp_path, seed, count):
    rng = random.Random(seed)
    device, codes = HostileDevice(tokens.process(flash), rng), Counter()
    with Client(device, tmp_path / "port") as client:
        expected = undisturbed(client, public_key)
        for _ in range(count):
            step, device.odds = rng.choice(STEPS), 3
            rv, crc = client(step)
            codes[rv] += 1
            device.odds = None
            if (step, rv) == ("read", OK):  # A public key is checked against its digest.
                assert crc == zlib.crc32(public_key)
            assert client("recover") == (OK, 0)
        assert undisturbed(client, public_key) == expected
    assert codes[OK] and codes[DEVICE_ERROR] > count / 10 and len(codes) >= 5, codes


class Liar(HostileDevice):
    """Changes the data of each answer that has `size` bytes of it."""

    def __init__(self, signer, size, change):
        super().__init__(signer, None)
        self.size, self.change = size, change

    def _encode(self, frame):
        cost, data = frame.payload[: table.COST.size], frame.payload[table.COST.size :]
        told = self.change(data) if len(data) == self.size else data
        return super()._encode(frame._replace(payload=cost + told))


@pytest.mark.parametrize("cost", [{"log_n": 9}, {"log_n": 21}, {"log_n": 64}, {"r": 1}, {"p": 99}])
def test_a_device_cannot_choose_a_weak_or_ruinous_scrypt(flash, tmp_path, cost):
    stretch = table.STRETCH.pack(**table.STRETCH.unpack(tokens.STRETCH) | cost)
    size = table.STORE.size + table.STRETCH.size
    liar = Liar(tokens.process(flash), size, lambda data: data.replace(tokens.STRETCH, stretch))
    with Client(liar, tmp_path / "port") as client:
        assert client("start") == (DEVICE_ERROR, 0)


@pytest.mark.parametrize(("step", "size"), [("read", 1312), ("sign", 64 + 2420)])
def test_another_keys_public_key_or_signature_is_refused(flash, public_key, tmp_path, step, size):
    liar = Liar(tokens.process(flash), size, lambda data: bytes([data[0] ^ 1]) + data[1:])
    with Client(liar, tmp_path / "port") as client:
        assert [client("start"), client(step)] == [(OK, 0), (DEVICE_ERROR, 0)]


@pytest.mark.parametrize(
    "sanitizers",
    [native.SANITIZERS, pytest.param(("-O1", "-fsanitize=thread"), marks=pytest.mark.slow)],
    ids=["address", "thread"],
)
def test_threads_meet_no_sanitizers_objection(flash, public_key, tmp_path, sanitizers):
    with Client(tokens.process(flash), tmp_path / "port", sanitizers) as client:
        assert [client("start"), client("threads")] == [(OK, 0)] * 2


@pytest.mark.parametrize(("limit", "agreed"), [(None, 3_000_000), (1_750_000, 1_500_000)])
def test_the_highest_rate_that_works_is_used_and_then_left(lib, socket, monkeypatch, limit, agreed):
    """With every bit crossing the RTL's serial pins."""
    monkeypatch.setenv("LITEPQC_TIMEOUT", "600")  # So that a loaded computer fails no trial.
    lib.reinitialize()
    with pins() as rtl:
        if limit:
            rtl.limit_line(limit)
        with (
            mock.patch.object(rtl, "close"),
            mock.patch.object(rtl, "set_baud", wraps=rtl.set_baud) as followed,
        ):
            socket.plug(rtl)
            assert lib.get_token().label == "LitePQC"
            assert lib.get_slots(token_present=True)
            socket.close()
        assert [call.args[0] for call in followed.call_args_list[-2:]] == [agreed, BUILT]
        assert device_rate(rtl) == BUILT
