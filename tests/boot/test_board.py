"""The loader in the ROM of a board's top level, with the flash at its pins."""

import random
import shutil

import pytest

from litepqc import PrivateKey
from litepqc.api import images, simulated
from litepqc.api.updating import ImageRefusedError
from litepqc.bench import boot
from litepqc.boards.design import plan
from litepqc.isa.engine import COMMANDS
from litepqc.sim.board import BoardSimulation, PowerCut, sped_up
from tests.boot import boards, loaders
from tests.boot.boards import greeting, image, loader, power_on, reset
from tests.host import oracle

pytestmark = pytest.mark.slow


def test_updates_confirmation_and_rollback_on_the_smallest_board(tmp_path):
    flash = tmp_path / "flash.bin"
    with power_on(flash_image=flash) as board:
        assert greeting(board) is None
        assert loader(board).install(image(3)).slot == "A"
        assert greeting(board) == 3

        reset(board)
        session = loader(board)
        message = images.from_elf(str(boards.greeter(4)), 4)
        for bad, reason in (
            (image(2), "older"),
            (boards.signed(message, seed=loaders.OTHER_SEED), "wrong_key"),
            (image(4)[:100] + b"\xff" + image(4)[101:], "altered"),
        ):
            with pytest.raises(ImageRefusedError) as refusal:
                session.install(bad)
            assert refusal.value.reason == reason
        assert greeting(board, 60) is None
        assert session.install(image(9, confirms=False)).slot == "B"
        assert greeting(board) == 9

    with power_on(flash_image=flash) as board:
        assert greeting(board, boards.LISTEN_SECONDS) == 3
        board.hold("user0")
        reset(board)
        assert greeting(board, 5) is None
        board.hold("user0", False)
        assert greeting(board) == 3


def test_old_or_new_image_boots_after_power_cuts_at_ten_seeded_points(tmp_path):
    start, flash, new = tmp_path / "start.bin", tmp_path / "flash.bin", image(4)
    with power_on(flash_image=start) as board:
        loader(board).install(image(3))
        assert greeting(board) == 3
        steps = board.flash_steps()

    # Most steps write the slot. The last ten write the record, note the trial and confirm it.
    generator, booted = random.Random(15), []
    points = generator.sample(range(steps - 10), 4) + generator.sample(range(steps - 10, steps), 6)
    for step in points:
        shutil.copy(start, flash)
        with power_on(flash_image=flash) as board, pytest.raises(PowerCut):
            board.cut_power_at(step, seed=step)
            loader(board).install(new)
            greeting(board)
        with power_on(flash_image=flash) as board:
            booted.append(greeting(board))
            reset(board)
            assert loader(board).facts["minimum"] == booted[-1]
    assert set(booted) == {3, 4}


def test_engine_fault_in_the_gateware_boots_nothing(tmp_path):
    """Each store of NTT in the ROM becomes one of INTT, so the engine transforms wrongly."""
    with power_on() as board:
        loader(board).install(image(1))
        assert greeting(board) == 1
        # RISC-V's sw, with NTT's offset but any registers. Bit 9 is bit 2 of that offset.
        fixed, store = 0xFE00_7FFF, COMMANDS["NTT"].offset() >> 5 << 25 | 0x2023
        for name, contents in board.state().items():
            words = memoryview(contents).cast("I") if name.startswith("rom") else ()
            for index in (i for i, word in enumerate(words) if word & fixed == store):
                board.flip(name, 4 * index + 1, 1 << 1)
        reset(board)
        board.idle(1)
        assert board.read_until(b"\n", 60) == b"loader: the self-test failed\n"
        assert greeting(board) is None


def test_zynq_runs_an_image_from_ram_until_reset():
    name = "arty-z7-20"
    with power_on(name) as board:
        assert loader(board).install(image(1, board=name)).slot is None
        assert greeting(board) == 1
        reset(board)
        assert greeting(board) is None


def test_the_masked_signer_boots_from_flash_and_signs():
    design = sped_up(plan("arty-a7-100t", "masked", boot_key=loaders.boot_key(loaders.ALG)))
    signer = boards.signed(images.from_elf(str(design.firmware.elf), 1))
    with BoardSimulation(design, max_cycles=boards.MAX_CYCLES) as board:
        board.settle()
        assert loader(board).install(signer).slot == "A"
        reset(board)
        board.idle(1)
        device = simulated.attach(board)
        assert device.info().masked
        key = device.load(PrivateKey("ML-DSA-65", seed=oracle.SEED))
        signed = device.sign(key, b"booted", deterministic=True)
    assert signed.data == oracle.sign("ML-DSA-65", b"booted", b"")


def test_64_kib_verify_within_the_limit_with_the_slowest_key():
    # The hash unit takes at most a word a cycle.
    assert boot.PROGRAM_BYTES // 4 < boot.measure(images.ALGORITHMS[-1]) <= boot.LIMIT_CYCLES
