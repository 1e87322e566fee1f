"""Stream parts that keep no data once wiped, which LiteX's own do.

A wipe holds the units in reset, which zeroes their registers, while `Sweep` walks their memories.
"""

from collections.abc import Sequence

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import Array, Cat, If, Memory, Mux, Signal
from migen.fhdl.structure import _Value

Layout = Sequence[tuple[str, int]]


class Sweep:
    """While `active`, a memory writes its input, which is then zero, at `address`."""

    def __init__(self) -> None:
        self.active = Signal(name="sweep_active")
        self.address = Signal(8, name="sweep_address")
        self.seeds = Signal(name="sweep_seeds")  # Active, and the seed at `address` is not kept.

    def or_else(self, address: _Value) -> _Value:
        return Mux(self.active, self.address[: len(address)], address)


def endpoint(layout: Layout, name: str) -> stream.Endpoint:
    """A LiteX endpoint whose payload obeys reset."""
    result = stream.Endpoint(list(layout), name=name)
    for signal in result.payload.flatten():
        signal.reset_less = False
    return result


def fires(port: stream.Endpoint) -> _Value:
    return port.valid & port.ready


class Fifo(LiteXModule):
    """`depth` entries of LUT RAM and an output register. `sink.ready` comes from a register.

    Latency: 2 cycles. `level` leaves out the output register. Without `sweep` it is not wiped.
    """

    def __init__(self, layout: Layout, depth: int, sweep: Sweep | None, name: str) -> None:
        self.sink = sink = endpoint(layout, f"{name}_sink")
        self.source = source = endpoint(layout, f"{name}_source")
        self.depth = depth
        self.level = Signal(max=depth + 1)
        self.empty = Signal()

        storage = Memory(len(sink.payload.raw_bits()), depth, name=name)
        write = storage.get_port(write_capable=True, async_read=True)
        read = storage.get_port(async_read=True)
        self.specials += storage, write, read

        head, tail, pop = Signal(max=depth), Signal(max=depth), Signal()
        self.comb += [
            sink.ready.eq(~self.level[-1]),
            pop.eq((self.level != 0) & (source.ready | ~source.valid)),
            write.adr.eq(sweep.or_else(head) if sweep else head),
            write.we.eq(sink.ready),  # The free entry may take anything.
            write.dat_w.eq(sink.payload.raw_bits()),
            read.adr.eq(tail),
            self.empty.eq((self.level == 0) & ~source.valid),
        ]
        self.sync += [
            If(fires(sink), head.eq(head + 1)),
            If(fires(sink) != pop, self.level.eq(self.level + Mux(pop, 2 * depth - 1, 1))),
            If(source.ready, source.valid.eq(0)),
            If(
                pop,
                tail.eq(tail + 1),
                source.valid.eq(1),
                source.payload.raw_bits().eq(read.dat_r),
            ),
        ]


class Regroup(LiteXModule):
    """Joins or splits `data` words, lowest part first, at the narrow side's full rate.

    Latency: 1 cycle when joining, else 0.
    """

    def __init__(self, narrow_or_wide: int, to: int) -> None:
        self.sink = sink = endpoint([("data", narrow_or_wide)], "regroup_sink")
        self.source = source = endpoint([("data", to)], "regroup_source")
        if narrow_or_wide == to:
            self.comb += sink.connect(source)
            return

        narrow, wide = sorted((narrow_or_wide, to))
        parts = wide // narrow
        index = Signal(max=parts)
        last = index == parts - 1
        if to == narrow:
            pieces = Array(sink.data[i * narrow : (i + 1) * narrow] for i in range(parts))
            self.comb += [
                source.valid.eq(sink.valid),
                source.data.eq(pieces[index]),
                sink.ready.eq(source.ready & last | ~sink.valid),
            ]
            self.sync += If(fires(source), index.eq(index + 1))
        else:
            self.comb += sink.ready.eq(source.ready | ~source.valid)
            self.sync += [
                If(source.ready, source.valid.eq(0)),
                If(
                    fires(sink),
                    index.eq(index + 1),
                    source.data.eq(Cat(source.data[narrow:], sink.data)),
                    If(last, source.valid.eq(1)),
                ),
            ]


def delayed(module: LiteXModule, value: _Value, cycles: int) -> _Value:
    """`value` as it was `cycles` ago. Reset keeps these in flip-flops, which are plentiful."""
    for _ in range(cycles):
        stage = Signal.like(value, name="delayed", reset_less=False)
        module.sync += stage.eq(value)
        value = stage
    return value
