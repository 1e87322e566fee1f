"""What the CFU's decoder and the units behind it agree on."""

from migen import If, Module, Signal


class Unit(Module):
    """Executes the instructions of one or more groups.

    `issue[name]` is high for the one cycle in which that instruction's operands are on `a` and
    `b`. `result` must carry rd `latency - 1` cycles later, and 0 in every other cycle: the CFU ORs
    the units' results, and so no operand outlives its instruction. The CFU stops the unit's clock
    during back-pressure, and issues nothing to it while `busy` is high.
    """

    def __init__(self, a: Signal, b: Signal, issue: dict[str, Signal]) -> None:
        self.a, self.b, self.issue = a, b, issue
        self.result = Signal(32)
        self.busy = Signal()
        self.build()

    def build(self) -> None:
        raise NotImplementedError

    def stage(self, value: object, shape: int | tuple[int, bool], valid: object = None) -> Signal:
        """`value` one cycle later, or 0 where `valid` was low."""
        register = Signal(shape)
        self.sync += register.eq(value)
        if valid is not None:
            self.sync += If(valid == 0, register.eq(0))
        return register

    def wire(self, value: object, shape: int | tuple[int, bool]) -> Signal:
        signal = Signal(shape)
        self.comb += signal.eq(value)
        return signal
