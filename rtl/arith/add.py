"""Modular addition and subtraction."""

from migen import Mux, Signal

from litepqc.isa.ring import COEFF_BITS, Q
from litepqc.rtl.arith.pipeline import Pipeline, Value

#: The width of a two's complement value in [-Q, Q).
SIGNED_BITS = COEFF_BITS + 1


def canonical(value: Signal) -> Value:
    """A two's complement value in [-Q, Q), moved into [0, Q) once cut to COEFF_BITS.

    Only the 11 set bits of Q need a LUT, half as many as choosing between two results.
    """
    return value[:COEFF_BITS] + Mux(value[COEFF_BITS], Q, 0)


class _Adder(Pipeline):
    latency = 2

    def __init__(self) -> None:
        self.a = Signal(COEFF_BITS)
        self.b = Signal(COEFF_BITS)
        self.r = Signal(COEFF_BITS)


class ModAdd(_Adder):
    """r = (a + b) mod Q, with a, b, r in [0, Q). Latency 2; r is a register."""

    def __init__(self) -> None:
        super().__init__()
        total = self.register(self.a + self.b, SIGNED_BITS)
        self.sync += self.r.eq(canonical(self.wire(total - Q, SIGNED_BITS)))


class ModSub(_Adder):
    """r = (a - b) mod Q, with a, b, r in [0, Q). Latency 2; r is a register."""

    def __init__(self) -> None:
        super().__init__()
        self.sync += self.r.eq(canonical(self.register(self.a - self.b, SIGNED_BITS)))
