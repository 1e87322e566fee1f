"""The supported boards. Their pins come from litex-boards."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from litepqc.soc.errors import ConfigError

MHZ = 1_000_000

#: Each family's toolchains; the first is the default.
TOOLCHAINS = {"xilinx": ("vivado", "openxc7"), "ecp5": ("trellis",)}

#: A Pmod's pins count from 0 here: these are its pins 2 and 3, as on Digilent's Pmod USBUART.
PMOD_TX, PMOD_RX = 1, 2


@dataclass(frozen=True)
class Board:
    name: str
    part: str
    #: A module of litex_boards.platforms, and the arguments of its Platform.
    platform: str
    arguments: Mapping[str, str]
    #: LUTs, DSP blocks and 36 Kb block RAMs; on ECP5 that is LUT4s, 18x18s and pairs of 18 Kb.
    capacity: Mapping[str, int]
    #: openFPGALoader's name for the board.
    loader: str
    #: The platform's name for the reset button, and what is printed beside it.
    button: str
    button_label: str
    button_active_low: bool = False
    family: str = "xilinx"
    clock_hz: int = 100 * MHZ
    profile: str = "standard"
    #: Whether there is block RAM for the BIOS and a program beside the engine.
    has_bios: bool = True
    #: The connector that carries the UART, if the USB port does not.
    pmod: str | None = None
    #: Whether the fabric can configure itself from a flash memory.
    has_flash: bool = True
    #: The LEDs are RGB ones that light on a low level.
    rgb_leds: bool = False
    #: Outputs to hold high.
    tie_high: tuple[str, ...] = ()

    @property
    def serial_port(self) -> str:
        if self.pmod is None:
            return "USB"
        return f"Pmod J{self.pmod[-1].upper()}: pin {PMOD_TX + 1} out, pin {PMOD_RX + 1} in"


def _capacity(lut: int, bram36: int, dsp: int) -> dict[str, int]:
    return {"lut": lut, "bram36": bram36, "dsp": dsp}


_ARTY_A7 = Board(
    "arty-a7-100t",
    "xc7a100tcsg324-1",
    "digilent_arty",
    {"variant": "a7-100"},
    _capacity(63_400, 135, 240),
    loader="arty_a7_100t",
    button="cpu_reset",
    button_label="RESET",
    button_active_low=True,
)
# On a Zynq the USB serial port and the flash reach only the ARM cores.
_ZYNQ = Board(
    "arty-z7-20",
    "xc7z020clg400-1",
    "digilent_arty_z7",
    {"variant": "z7-20"},
    _capacity(53_200, 140, 220),
    loader="arty_z7_20",
    button="user_btn",
    button_label="BTN0",
    pmod="pmodb",
    has_flash=False,
)
_ECP5 = Board(
    "ecpix5-85f",
    "LFE5UM5G-85F-8BG554I",
    "lambdaconcept_ecpix5",
    {"device": "85F"},
    _capacity(83_640, 104, 156),
    loader="ecpix5",
    button="rst_n",
    button_label="reset",
    button_active_low=True,
    family="ecp5",
    clock_hz=75 * MHZ,
    rgb_leds=True,
)

_ALL = (
    replace(
        _ARTY_A7,
        name="arty-a7-35t",
        part="xc7a35ticsg324-1L",
        arguments={"variant": "a7-35"},
        capacity=_capacity(20_800, 50, 90),
        loader="arty_a7_35t",
        has_bios=False,
    ),
    _ARTY_A7,
    replace(
        _ZYNQ,
        name="arty-z7-10",
        part="xc7z010clg400-1",
        arguments={"variant": "z7-10"},
        capacity=_capacity(17_600, 60, 80),
        loader="arty_z7_10",
        profile="compact",
        has_bios=False,
    ),
    _ZYNQ,
    replace(_ZYNQ, name="pynq-z2", platform="tul_pynq_z2", arguments={}, loader="pynq_z2"),
    replace(
        _ZYNQ,
        name="zedboard",
        part="xc7z020clg484-1",
        platform="digilent_zedboard",
        arguments={},
        loader="zedboard",
        button="user_btn_c",
        button_label="BTNC",
    ),
    _ECP5,
    replace(
        _ECP5,
        name="ulx3s-85f",
        part="LFE5U-85F-6BG381C",
        platform="radiona_ulx3s",
        arguments={"device": "LFE5U-85F"},
        loader="ulx3s",
        button="rst",
        button_label="F1",
        button_active_low=False,
        clock_hz=50 * MHZ,
        rgb_leds=False,
        tie_high=("wifi_gpio0",),  # Or the board's ESP32 reconfigures the FPGA.
    ),
)
BOARDS = {board.name: board for board in _ALL}


def find(name: str) -> Board:
    if name.lower() not in BOARDS:
        raise ConfigError(f"unknown board {name!r}; choose from {', '.join(BOARDS)}")
    return BOARDS[name.lower()]
