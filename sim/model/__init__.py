"""The engine's C model. It includes the generated engine_regs.h and xpqc.h."""

from pathlib import Path

FOLDER = Path(__file__).parent
SOURCES = tuple(
    FOLDER / name
    for name in ("engine_queue.c", "engine_commands.c", "model_ring.c", "model_sponge.c")
)
#: Puts the model behind sw/engine/port.h, for host builds of the driver.
NATIVE_PORT = FOLDER / "port_native.c"
