"""The engine's C model. It includes the generated engine_regs.h and xpqc.h."""

from pathlib import Path

FOLDER = Path(__file__).parent
#: Puts the model behind sw/engine/port.h, for host builds of the driver.
NATIVE_PORT = FOLDER / "port_native.c"
SOURCES = tuple(path for path in sorted(FOLDER.glob("*.c")) if path != NATIVE_PORT)
