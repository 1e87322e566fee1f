"""Storage that a reset alone does not clear, and the means to wipe it."""

from collections.abc import Sequence

from migen import Cat, Memory, Module, Mux, Signal

from litepqc.isa.ring import COEFF_BITS
from litepqc.rtl.arith.pipeline import Pipeline, Value

#: No memory is deeper than 2^MAX_ADDRESS_BITS, which bounds the time that wiping takes.
MAX_ADDRESS_BITS = 7


def words(row: Value, bits: int = COEFF_BITS) -> list[Value]:
    """The coefficients of a row."""
    return [row[start : start + bits] for start in range(0, len(row), bits)]


class Wiper(Module):
    """Sweeps the addresses of a core's memories while the core is held in reset.

    The reset has zeroed whatever feeds them by the second cycle, so no data path needs a gate.
    """

    def __init__(self) -> None:
        self.wipe = Signal()
        self.sweep = Signal(MAX_ADDRESS_BITS, reset_less=True)
        self.cycles = 1
        self.sync += self.sweep.eq(Mux(self.wipe, self.sweep + 1, 0))

    def cover(self, depth: int) -> None:
        """Makes `cycles` enough for this many words."""
        self.cycles = max(self.cycles, depth + 1)


class Ram(Module):
    """One write port and one read port. Read `data` into a register, so that a block RAM fits."""

    def __init__(self, width: int, address_bits: int, wiper: Wiper) -> None:
        assert address_bits <= MAX_ADDRESS_BITS
        memory = Memory(width, 1 << address_bits)
        self._write = memory.get_port(write_capable=True, async_read=True)
        self._read = memory.get_port(async_read=True)
        self.specials += memory, self._write, self._read
        self.data = self._read.dat_r
        self._wiper = wiper
        wiper.cover(memory.depth)

    def write(self, enable: Value, address: Value, data: Value) -> None:
        """During a reset, `address` must stand still and `data` must be zero."""
        self.comb += [
            self._write.we.eq(enable | self._wiper.wipe),
            self._write.adr.eq(address ^ self._wiper.sweep),
            self._write.dat_w.eq(data),
        ]

    def read(self, address: Value) -> Signal:
        self.comb += self._read.adr.eq(address)
        return self.data


class Rom(Pipeline):
    """`words` is the row of coefficients that `address` chose a cycle ago.

    `block` asks for block RAM: Yosys underestimates what a table costs in LUTs.
    """

    def __init__(self, rows: Sequence[Sequence[int]], address: Value, block: bool = False) -> None:
        packed = [sum(word << COEFF_BITS * i for i, word in enumerate(row)) for row in rows]
        memory = Memory(COEFF_BITS * len(rows[0]), len(rows), init=packed)
        memory.attr = {("rom_style", "block")} if block else set()
        port = memory.get_port(async_read=True)
        self.specials += memory, port
        self.comb += port.adr.eq(address)
        self.words = words(self.delay(port.dat_r))


class DelayLine(Pipeline):
    """`output` is `value`, some cycles later. `value` must be zero during a reset."""

    #: From this length on, a line has no reset, so that it fits shift-register LUTs.
    LONG = 16

    def __init__(self, value: Value, cycles: int) -> None:
        if cycles < self.LONG:
            self.output = self.delay(value, cycles)
        else:
            line = Signal(len(value) * cycles, reset_less=True)
            self.sync += line.eq(Cat(value, line[: -len(value)]))
            self.output = line[-len(value) :]
