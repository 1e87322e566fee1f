"""Reduction of a product modulo Q = 2^23 - 2^13 + 1, by Barrett's method.

Each reducer estimates a quotient k that is floor(x / Q) or one more. Then x - kQ lies in [-Q, Q),
so its low 24 bits are enough, and adding Q if it is negative finishes the job.
"""

from migen import Array, C, Cat, Signal

from litepqc.isa.ring import COEFF_BITS, Q
from litepqc.rtl.arith.add import SIGNED_BITS, canonical
from litepqc.rtl.arith.pipeline import Pipeline
from litepqc.rtl.arith.product import PRODUCT_BITS

#: 2^46 / Q = 2^23 + 8199.006...
_RECIPROCAL_TAIL = 2**PRODUCT_BITS // Q - 2**COEFF_BITS


class Reducer(Pipeline):
    """r = x mod Q for every 46-bit x, which should come from a register. r is a register.

    `quotient` is the estimate, two cycles after x, and `remainder` is x - kQ, four cycles after.
    """

    latency = 5

    def __init__(self) -> None:
        self.x = Signal(PRODUCT_BITS)
        self.r = Signal(COEFF_BITS)
        self.quotient = Signal(COEFF_BITS + 1)
        self.remainder = Signal(SIGNED_BITS)
        self.sync += self.r.eq(canonical(self.remainder))


class DspReducer(Reducer):
    """Two DSP blocks, each a product of at most 17 x 17 bits plus a third operand."""

    def __init__(self) -> None:
        super().__init__()
        x, k = self.x, self.quotient

        # x / Q = (x + 8199.006 x / 2^23) / 2^23, here with 17 fractional bits. The tail falls
        # short by less than 0.07, and the head is raised by 0.25 to 0.5.
        tail = self.register(x[29:] * _RECIPROCAL_TAIL, 31)
        head = self.register(x[21:] + 2, 26)
        estimate = self.register(tail + Cat(C(0, 15), head), 41)
        self.comb += k.eq(estimate[17:])

        # Modulo 2^24, -kQ = 8191 k[:17] - 2^17 k[17:] - 2^23 k[0].
        low = self.delay(x[:SIGNED_BITS], 2)
        top = self.wire(low[17:] - k[17:], 7)
        rest = self.register(Cat(low[:17], top[:6], top[6] ^ k[0]), SIGNED_BITS)
        multiple = self.register(k[:17] * (2**COEFF_BITS - Q), 30)
        self.comb += self.remainder.eq(self.register(multiple + rest, 31))


class ShiftAddReducer(Reducer):
    """No multiplier: both Q and its reciprocal are a few powers of two."""

    def __init__(self) -> None:
        super().__init__()
        x, k = self.x, self.quotient

        # In eighths, x / Q = x / 2^20 + x / 2^30 + 56.05 x / 2^46. A table of the top four bits
        # rounds the last term up, and adds 2 for the fractions that the other two drop.
        table = Array(C((t + 1) * 57 // 16 + 3, 6) for t in range(16))
        tail = self.register(x[30:] + self.wire(table[x[42:]], 6), 17)
        estimate = self.register(self.delay(x[20:]) + tail, 27)
        self.comb += k.eq(estimate[3:])

        # Modulo 2^24, -kQ = -k + 2^13 k[:11] - 2^23 k[0].
        partial = self.register(self.delay(x[:SIGNED_BITS], 2) - k, SIGNED_BITS)
        scaled = self.register(Cat(k[:10], k[10] ^ k[0]), 11)
        top = self.register(partial[13:] + scaled, 11)
        self.comb += self.remainder.eq(Cat(self.delay(partial[:13]), top))
