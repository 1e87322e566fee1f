"""The lattice engine: a command queue in front of units that share a polynomial memory."""

from litepqc.rtl.engine.top import Engine

__all__ = ["Engine"]
