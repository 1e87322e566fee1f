"""One build for one board: the user's choices, checked and completed with the board's defaults."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from litepqc.boards import catalog
from litepqc.boards.catalog import MHZ, Board
from litepqc.soc import cache, config, tools
from litepqc.soc.config import Config
from litepqc.soc.errors import ConfigError
from litepqc.soc.firmware import Firmware, build_firmware
from litepqc.soc.memory_map import KIB, Memory
from litepqc.soc.sources import gateware_inputs

#: The top module, and the stem of every generated file.
TOP = "litepqc"
DEFAULT_BAUD = 115_200

# LiteX's advice, since openXC7 does not time paths through block RAM.
_OPENXC7_CLOCK_HZ = 50 * MHZ
_CLOCK_RANGE_HZ = (10 * MHZ, 200 * MHZ)
_MIN_CLOCKS_PER_BIT = 16
_BIOS_MEMORY = Memory(rom=32 * KIB, ram=128 * KIB, bios=True)
# Every backend but `engine` keeps its polynomials in RAM.
_POLYNOMIAL_RAM = 112 * KIB
_GENERATORS = ("bios", "catalog", "design", "generate", "scripts", "target")


@dataclass(frozen=True)
class Design:
    board: Board
    profile: str
    config: Config
    backend: str
    memory: Memory
    toolchain: str
    clock_hz: int
    baud: int
    program: str | Path

    def firmware(self) -> Firmware:
        return build_firmware(self.config, self.program, self.backend, memory=self.memory)

    def sources(self) -> Path:
        """A cached folder with the Verilog, memory images, constraints and build script."""
        image = self.firmware().image

        def build(folder: Path) -> None:
            from litepqc.boards.generate import generate

            tools.progress.info("Generating the SoC for %s", self.board.name)
            generate(self, image, folder)

        generators = [Path(__file__).with_name(f"{name}.py") for name in _GENERATORS]
        inputs: list[cache.Input] = [repr(self), *gateware_inputs(self.config), *generators]
        return cache.cached("board", inputs if self.memory.bios else [*inputs, image], build)

    @property
    def is_measured(self) -> bool:
        """Whether the gateware is the board's default, which the project's tests show to fit."""
        default = plan(self.board.name)
        return (self.config, self.memory) == (default.config, default.memory)


def plan(
    board_name: str,
    profile: str | None = None,
    settings: Iterable[str] = (),
    *,
    backend: str | None = None,
    toolchain: str | None = None,
    clock_hz: float | None = None,
    baud: int = DEFAULT_BAUD,
    bios: bool = False,
    rom: int | None = None,
    ram: int | None = None,
    program: str | Path = "signer",
) -> Design:
    """Whatever is left out is the board's default."""
    board = catalog.find(board_name)
    profile = profile or board.profile
    chosen = config.resolve(profile, settings)
    backend = chosen.backend(backend)

    toolchains = catalog.TOOLCHAINS[board.family]
    toolchain = (toolchain or toolchains[0]).lower()
    if toolchain not in toolchains:
        raise ConfigError(f"{board.name} builds with {' or '.join(toolchains)}, not {toolchain}")

    if clock_hz is None:
        clock_hz = _OPENXC7_CLOCK_HZ if toolchain == "openxc7" else board.clock_hz
    if not _CLOCK_RANGE_HZ[0] <= clock_hz <= _CLOCK_RANGE_HZ[1]:
        low, high = (hz // MHZ for hz in _CLOCK_RANGE_HZ)
        raise ConfigError(f"the clock must be from {low}e6 to {high}e6 Hz, not {clock_hz:g}")
    fastest = int(clock_hz) // _MIN_CLOCKS_PER_BIT
    if not 300 <= baud <= fastest:
        raise ConfigError(f"the baud rate must be from 300 to {fastest} at this clock, not {baud}")

    memory = _memory(board, backend, bios, rom, ram)
    return Design(board, profile, chosen, backend, memory, toolchain, int(clock_hz), baud, program)


def _memory(board: Board, backend: str, bios: bool, rom: int | None, ram: int | None) -> Memory:
    if bios and not board.has_bios:
        others = ", ".join(name for name, other in catalog.BOARDS.items() if other.has_bios)
        raise ConfigError(f"{board.name} has too little memory for the BIOS; these have: {others}")
    memory = _BIOS_MEMORY if bios else board.memory
    if ram is None:
        ram = memory.ram + (0 if backend == "engine" else _POLYNOMIAL_RAM)
    memory = replace(memory, rom=memory.rom if rom is None else rom, ram=ram)

    if any(size <= 0 or size % (4 * KIB) for size in (memory.rom, memory.ram)):
        raise ConfigError("the sizes of ROM and RAM must be positive multiples of 4096")
    block_ram = board.capacity["bram36"] * 4 * KIB
    if memory.rom + memory.ram > block_ram:
        raise ConfigError(f"ROM and RAM exceed {board.name}'s {block_ram // KIB} KiB of block RAM")
    return memory
