"""Zeroization: holds the units in reset while it walks their memories."""

from litex.gen import LiteXModule
from migen import Array, Cat, If, Signal

from litepqc.isa.engine import BANK_SLOTS, SEEDS
from litepqc.isa.engine_formats import SEED_BYTES
from litepqc.rtl.engine.streams import Sweep

# Reset must reach the last pipeline register before a write can carry zero. The sweep then
# covers the 256 addresses of the deepest small memory.
_SETTLE_CYCLES = 4
_SWEEP_CYCLES = 256


class Wiper(LiteXModule):
    """`start` does what ZEROIZE describes; `start_all` and reset wipe everything.

    It is `busy` for a cycle a row, or 256 if that is more, and a few besides.
    """

    def __init__(self, rows: int, sweep: Sweep) -> None:
        all_banks, all_slots = 2 ** len(BANK_SLOTS) - 1, max(BANK_SLOTS)
        self.start, self.start_all = Signal(), Signal()
        self.banks, self.slots = Signal(len(BANK_SLOTS)), Signal(max=all_slots + 1)
        self.keep = Signal(SEEDS)
        self.busy = Signal(reset=1)
        self.wipe_banks = Signal.like(self.banks)
        self.row = Signal(max=rows * all_slots + 1)

        banks = Signal.like(self.banks, reset=all_banks)
        slots = Signal.like(self.slots, reset=all_slots)
        keep = Signal.like(self.keep)
        seed = self.row[(SEED_BYTES // 4 - 1).bit_length() :][: (SEEDS - 1).bit_length()]
        settled, rows_done, swept = Signal(_SETTLE_CYCLES), Signal(), Signal()
        in_range = ~rows_done & (self.row[rows.bit_length() - 1 :] != slots)
        self.comb += [
            sweep.active.eq(self.busy),
            sweep.address.eq(self.row),
            sweep.seeds.eq(self.busy & ~Array(keep)[seed]),
            If(in_range, self.wipe_banks.eq(banks)),
        ]
        self.sync += [
            settled.eq(Cat(self.busy, settled)),
            If(
                settled[-1] & self.busy,
                self.row.eq(self.row + 1),
                If(~in_range, rows_done.eq(1)),
                If(sweep.address == _SWEEP_CYCLES - 1, swept.eq(1)),
                If(rows_done & swept, self.busy.eq(0)),
            ),
            If(self.start, banks.eq(self.banks), slots.eq(self.slots), keep.eq(self.keep)),
            If(self.start_all, banks.eq(all_banks), slots.eq(all_slots), keep.eq(0)),
            If(
                self.start | self.start_all,
                self.busy.eq(1),
                [register.eq(0) for register in (self.row, settled, rows_done, swept)],
            ),
        ]
