"""The C library built for the host: any backend, with models in place of the hardware."""

from litepqc.sim.native.build import SANITIZERS, build
from litepqc.sim.native.library import Library, Message, NativeError, Status

__all__ = ["SANITIZERS", "Library", "Message", "NativeError", "Status", "build"]
