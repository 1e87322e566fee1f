"""Nothing is left behind in any register or memory of the simulated SoC."""

import hashlib

import pytest

from litepqc import PrivateKey, open_device
from litepqc.api import simulated
from litepqc.errors import DeviceResetError, InvalidKeyError
from litepqc.protocol import frames, table
from litepqc.protocol.table import Form, Op
from litepqc.soc.config import resolve
from tests.host import oracle, residue, signers

ALG = residue.ALG
SEED, RND, ENTROPY = (hashlib.sha256(name).digest() for name in (b"seed", b"rnd", b"entropy"))
MESSAGE = b"release 4"  # Signed at the second attempt.
SK = oracle.keys(ALG, SEED)[1]
KEY = residue.key_secrets(SEED)
TRANSIENT = residue.seed_secrets(SEED) | residue.signature_secrets(SEED, MESSAGE, RND)

DEVICES = [
    ("rtl", "standard", "engine"),
    ("spike", "standard", "software"),
    ("spike", "isa", "ise"),
    ("spike", "standard", "offload"),
    pytest.param(("rtl", "isa", "ise"), marks=pytest.mark.slow),
    pytest.param(("rtl", "fused", "ise"), marks=pytest.mark.slow),
    pytest.param(("rtl", "isa", "ise", "cpu_dcache=131072"), marks=pytest.mark.slow),
    pytest.param(("rtl", "standard", "offload"), marks=pytest.mark.slow),
]


@pytest.fixture(scope="module", params=DEVICES, ids="-".join)
def simulation(request):
    name, profile, backend, *settings = request.param
    firmware = simulated.build_signer(resolve(profile, settings), backend)
    with simulated.start(name, firmware) as running:
        yield running


@pytest.fixture
def device(simulation):
    opened = signers.connect(simulation)
    opened.zeroize()
    simulation.wire = signers.tap(opened)
    return opened


def left(simulation, secrets=KEY | TRANSIENT):
    """The secrets that the waiting signer holds, as they are or as they crossed the line."""
    simulation.settle()
    traffic = bytes(simulation.wire.sent + simulation.wire.received)
    return residue.find(simulation.state(), secrets | residue.on_the_wire(secrets, traffic))


def test_search_finds_the_secrets_of_a_signature_under_way(simulation, device):
    key = device.load(PrivateKey(ALG, seed=SEED))
    cycles = device.sign(key, MESSAGE, rnd=RND).cycles
    # Reading the request takes about as long as the engine does to sign, so it may start late.
    for quarters in (3, 4, 5):
        simulation.snapshot(after=cycles * quarters // 4)
        device.sign(key, MESSAGE, rnd=RND)
        if "rho''" in (found := residue.find(simulation.snapshots()[-1], KEY | TRANSIENT)):
            break
    assert {"K", "packed s1, s2 and t0", "rnd", "rho''"} <= found.keys()
    assert found.keys() & {"s1", "NTT(s1)", "NTT(s1, s2)"}
    assert found.keys() & {"y 0", "y 1", "NTT(y) 0", "NTT(y) 1"}


def test_key_generation(simulation, device):
    device.keygen(ALG, SEED, expanded=True)
    assert left(simulation) == {}


@pytest.mark.parametrize("form", [{"seed": SEED}, {"expanded": SK}], ids=["seed", "expanded"])
def test_signature(simulation, device, form):
    device.sign(PrivateKey(ALG, **form), MESSAGE, rnd=RND)
    assert left(simulation) == {}


def test_refused_key(simulation, device):
    with pytest.raises(InvalidKeyError):
        device.load(PrivateKey(ALG, expanded=SK[:64] + bytes(64) + SK[128:]))
    assert left(simulation) == {}


def test_damaged_frame(simulation, device):
    payload = table.KEY.pack(alg=1, form=Form.EXPANDED) + SK
    damaged = frames.encode(frames.Frame(Op.LOAD, 1, 1, payload))[:-4] + bytes(20)
    device.link.port.exchange(damaged, 0)
    device.link.request(Op.PING)
    assert left(simulation) == {}


def test_request_that_is_cut_off_is_erased_with_no_further_contact(simulation, device):
    payload = table.KEY.pack(alg=1, form=Form.EXPANDED) + SK
    mask = hashlib.shake_128().digest(table.MASK_BYTES)
    device.link.port.exchange(
        frames.encode(frames.Frame(Op.LOAD, 1, 1, payload), mask=mask)[:999], 0
    )
    assert {"K", "packed s1, s2 and t0", "mask"} <= left(simulation, KEY | {"mask": mask}).keys()
    simulation.idle(2)
    found = left(simulation, KEY | {"mask": mask})
    # The CPU cannot write to the UART's FIFO. Without the mask, its last 16 bytes say nothing.
    assert [name for name in found if "masked" not in name] == []
    assert all(
        len(simulation.state()[place]) <= 64 for places in found.values() for place in places
    )


def test_the_search_undoes_the_mask():
    frame = frames.encode(frames.Frame(Op.LOAD, 1, 1, bytes(4) + SK))
    assert residue.find({"ram": frame}, KEY) == {}
    assert len(residue.find({"ram": frame}, residue.on_the_wire(KEY, frame))) == 2


def test_loaded_key_alone_remains_and_only_until_zeroize(simulation, device):
    key = device.load(PrivateKey(ALG, seed=SEED))
    device.sign(key, MESSAGE, rnd=RND)
    assert left(simulation, TRANSIENT) == {}

    device.link.request(Op.SEED, ENTROPY)
    generator = {"generator": hashlib.shake_256(bytes(65) + ENTROPY).digest(64)}
    assert left(simulation, generator | {"entropy": ENTROPY}).keys() == {"generator"}
    device.zeroize()
    assert left(simulation, KEY | TRANSIENT | generator) == {}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("rtl", []),
        ("spike", ["mlkem=true"]),
        pytest.param("rtl", ["mlkem=true"], marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_ml_kem(name, settings):
    alg, seed = "ML-KEM-512", SEED + ENTROPY
    ek, dk = oracle.kem_keys(alg, seed)
    secret, coins = oracle.KEMS[alg]._G(RND + hashlib.sha3_256(ek).digest())
    sigma = hashlib.sha3_512(SEED + b"\2").digest()[32:]
    secrets = {"d, z": seed, "sigma": sigma, "s": dk[:768], "m": RND, "K": secret, "r": coins}
    with open_device(name, config=resolve(settings=settings), alg=alg) as device:
        simulation = device.link.port.simulator
        simulation.wire = signers.tap(device)
        pair = device.keygen(alg, seed, expanded=True)
        assert left(simulation, secrets) == {}
        ciphertext = device.encaps(pair.public, m=RND).ciphertext
        assert left(simulation, secrets) == {}
        # The engine makes a key sooner than this request is read, so it may start late.
        for multiple in range(1, 6):
            simulation.snapshot(after=multiple * pair.cycles)
            device.decaps(PrivateKey(alg, seed=seed), ciphertext)
            assert left(simulation, secrets) == {}
            if "d, z" in (found := residue.find(simulation.snapshots()[-1], secrets)):
                break
        assert "d, z" in found


def test_reset_in_mid_signature(simulation, device):
    key = device.load(PrivateKey(ALG, seed=SEED))
    cycles = device.sign(key, MESSAGE, rnd=RND).cycles
    simulation.reset(after=cycles * 3 // 4)
    device.link.port.patience = 0.2
    with pytest.raises(DeviceResetError):
        device.sign(key, MESSAGE, rnd=RND)
    assert left(simulation) == {}
