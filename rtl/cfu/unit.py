"""What the CFU's decoder and the units behind it agree on."""

from migen import Cat, If, Module, Signal

Shape = int | tuple[int, bool]


class Unit(Module):
    """Executes the instructions of one or more groups.

    `issue[name]` is high for the one cycle in which that instruction is accepted, with its operands
    on `a` and `b`; never while `busy` is high. `result` must carry rd after `latency - 1` stages,
    and 0 at all other times: the CFU ORs the units' results. Stages hold while `advance` is low.
    """

    def __init__(self, a: Signal, b: Signal, issue: dict[str, Signal], advance: Signal) -> None:
        self.a, self.b, self.issue, self.advance = a, b, issue, advance
        self.result = Signal(32)
        self.busy = Signal()
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def stage(self, value: object, shape: Shape, valid: Signal | None = None) -> Signal:
        """`value` one stage later, or 0 where `valid` was low, so that no operand lingers.

        The clear has priority over the hold, as a flip-flop's own reset does, and so is free.
        """
        register = Signal(shape)
        self.sync += If(self.advance, register.eq(value))
        if valid is not None:
            self.sync += If(self.advance & ~valid, register.eq(0))
        return register

    def stage_product(
        self, value: object, shape: tuple[int, bool], valid: Signal | None = None
    ) -> Signal:
        """`stage`, in two halves. Yosys would move a whole register to the middle of the DSP block,
        which delays the next stage, and then cascade two blocks."""
        bits = shape[0]
        product = self.wire(value, bits)
        halves = (product[: bits // 2], product[bits // 2 :])
        return self.wire(Cat(self.stage(half, bits // 2, valid) for half in halves), shape)

    def wire(self, value: object, shape: Shape) -> Signal:
        signal = Signal(shape)
        self.comb += signal.eq(value)
        return signal
