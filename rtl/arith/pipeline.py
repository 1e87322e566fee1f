"""A base for writing a datapath as a sequence of values."""

from typing import Any

from migen import Module, Signal

#: Any Migen expression.
Value = Any


class Pipeline(Module):
    """A module whose intermediate values are unsigned and wrap at a stated width.

    Its registers have a reset. That clears secrets, and it keeps delay lines in flip-flops, which
    are plentiful, where synthesis would otherwise spend LUTs on shift registers.
    """

    def wire(self, value: Value, bits: int) -> Signal:
        """`value` modulo 2^bits."""
        wire = Signal(bits)
        self.comb += wire.eq(value)
        return wire

    def register(self, value: Value, bits: int) -> Signal:
        """`value` modulo 2^bits, a cycle later."""
        register = Signal(bits)
        self.sync += register.eq(value)
        return register

    def delay(self, value: Value, cycles: int = 1) -> Value:
        """`value`, some cycles later."""
        for _ in range(cycles):
            value = self.register(value, len(value))
        return value
