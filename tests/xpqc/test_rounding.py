"""The CFU's Decompose for every operand from -q to q, against a pair of counters."""

import pytest
from migen import If, Module, Signal

from litepqc.isa import xpqc
from litepqc.isa.ring import Q
from litepqc.rtl.cfu import Cfu
from litepqc.sim.unit import Unit


class Sweep(Module):
    """Gives -q, 1 - q and so on to one CFU for highbits and to another for lowbits."""

    def __init__(self):
        self.gamma2, self.checked, self.wrong = Signal(18), Signal(25), Signal(25)
        operand, r = Signal(32, reset=2**32 - Q), Signal(max=Q)
        self.submodules.high, self.submodules.low = high, low = Cfu(["round"]), Cfu(["round"])
        for cfu, name in ((high, "highbits"), (low, "lowbits")):
            self.comb += [
                cfu.cmd_valid.eq(1),
                cfu.rsp_ready.eq(1),
                cfu.function_id.eq(xpqc.BY_NAME[name].function_id),
                cfu.rs1.eq(operand),
                cfu.rs2.eq(self.gamma2),
            ]

        # r0 counts up to gamma2 and then carries into r1. The last bucket is the first one's.
        r1, r0, gamma2 = Signal(32), Signal(32), self.gamma2
        self.sync += operand.eq(operand + 1)
        self.sync += If(
            high.rsp_valid,
            self.checked.eq(self.checked + 1),
            If((high.rd != r1) | (low.rd != r0), self.wrong.eq(self.wrong + 1)),
            r.eq(r + 1),
            r0.eq(r0 + 1),
            If(r0 == gamma2, r1.eq(r1 + 1), r0.eq(1 - gamma2)),
            If(r + gamma2 == Q - 1, r1.eq(0), r0.eq(0 - gamma2)),
            If(r == Q - 1, r.eq(0)),
        )


@pytest.fixture(scope="module")
def unit():
    return Unit(Sweep(), max_cycles=3 * Q)


@pytest.mark.parametrize("gamma2", xpqc.GAMMA2)
def test_decompose_is_right_for_every_operand(unit, gamma2):
    unit.restart()
    unit[unit.module.gamma2] = gamma2
    unit.tick(2 * Q + 1 + xpqc.BY_NAME["highbits"].latency)
    assert (unit[unit.module.checked], unit[unit.module.wrong]) == (2 * Q + 1, 0)
