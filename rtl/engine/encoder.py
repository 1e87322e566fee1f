"""From coefficients to bytes: bit packing, and the hint encoding."""

from litex.gen import LiteXModule
from migen import FSM, Array, Case, Cat, If, Mux, NextState, NextValue, Signal

from litepqc.isa.engine import MAX_HINT_POLYS, OMEGA
from litepqc.isa.engine_formats import DROPPED_BITS, Coding, Format, formats
from litepqc.isa.ring import COEFF_BITS, KEM_Q, N, Q
from litepqc.rtl.engine.logic import any_of, lookup, times
from litepqc.rtl.engine.streams import Fifo, Sweep, endpoint, fires

_INVERTED = (Coding.CENTRED, Coding.LOW)
_COMPRESS_SHIFT = 24  # Enough for Compress to be exact; the tests try every input.


def _addend(format: Format, negative: bool) -> int:
    """k such that the field is x + k, or ~(x + k) = -1 - k - x for the inverted codings."""
    if format.coding is Coding.HIGH:
        return (1 << DROPPED_BITS - 1) - 1
    if format.coding in _INVERTED:
        wrap = Q if negative and format.coding is Coding.CENTRED else 0
        return (-1 - format.offset - wrap) % (1 << format.width)
    return 0


def _scale(format: Format) -> int:
    """2^width / 3329 as a fraction: Compress divides by multiplying."""
    if format.coding is not Coding.KEM_COMPRESSED:
        return 0
    return ((1 << format.width + _COMPRESS_SHIFT) + KEM_Q // 2) // KEM_Q


def _single(format: Format) -> bool:
    """Whether two fields would overflow a word."""
    return format.width > 16


class Encoder(LiteXModule):
    """Packs the pairs on `sink` into words: two fields a cycle, or one if wider than 16 bits.

    `format` is steady from a cycle before a polynomial until its `last` word has left.
    Latency: 4 cycles. Everything stalls while `source.ready` is low.
    """

    def __init__(self, mlkem: bool = False, dsp: bool = True) -> None:
        known = formats(mlkem)
        self.sink = sink = endpoint([("data", 2 * COEFF_BITS)], "encoder_sink")
        self.source = source = endpoint([("data", 32)], "encoder_source")
        self.format = Signal(max=len(known))
        advance = source.ready

        def constant(values: list[int]) -> Signal:
            register = Signal(max(values).bit_length(), name="format_constant")
            self.sync += register.eq(
                lookup(self, self.format, dict(enumerate(values)), len(register))
            )
            return register

        single = constant([_single(f) for f in known])
        chosen = constant([1 << i for i in range(len(known))])
        step = constant([f.width // 2 if _single(f) else f.width for f in known])  # Bit pairs.
        addends = [constant([_addend(f, negative) for f in known]) for negative in (False, True)]

        second, pairs = Signal(), Signal(max=N // 2)
        taken = [Signal(COEFF_BITS, name="taken") for _ in range(2)]
        sums = [Signal(COEFF_BITS, name="field_sum") for _ in range(2)]
        chunk, valid, last = Signal(32), Signal(3), Signal(3)

        compressed = [Signal(_COMPRESS_SHIFT + 12, name="compressed") for _ in range(2)]
        if mlkem:
            scale, half = constant([_scale(f) for f in known]), 1 << _COMPRESS_SHIFT - 1
            for product, x in zip(compressed, taken, strict=True):
                self.sync += If(
                    advance, product.eq(times(x[: KEM_Q.bit_length()], scale, dsp) + half)
                )

        def chunk_of(format: Format) -> Cat:
            if format.coding is Coding.KEM_COMPRESSED:
                return Cat(product[_COMPRESS_SHIFT:][: format.width] for product in compressed)
            if format.coding is Coding.HIGH:
                return Cat(total[DROPPED_BITS:] for total in sums)
            fields = Cat(total[: format.width] for total in sums[: 1 if _single(format) else 2])
            return Cat(~fields if format.coding in _INVERTED else fields)

        self.comb += sink.ready.eq(advance & (second | ~single))
        self.sync += If(
            advance,
            If(sink.valid, second.eq(single & ~second)),
            If(fires(sink), pairs.eq(pairs + 1)),
            taken[0].eq(Mux(second, sink.data[COEFF_BITS:], sink.data[:COEFF_BITS])),
            taken[1].eq(sink.data[COEFF_BITS:]),
            [
                t.eq(x + Mux(x[-1], addends[1], addends[0]))
                for t, x in zip(sums, taken, strict=True)
            ],
            chunk.eq(any_of(Mux(chosen[i], chunk_of(f), 0) for i, f in enumerate(known))),
            valid.eq(Cat(sink.valid, valid)),
            last.eq(Cat(fires(sink) & (pairs == N // 2 - 1), last)),
        )

        # Rotated to `place`, a chunk's bits below it are those that spill into the next word.
        place, end, pending = Signal(4), Signal(5), Signal(32)
        rotated = chunk
        for distance, select in ((2, place[:2]), (8, place[2:])):
            doubled, rotated = Cat(rotated, rotated), Signal(32, name="rotated")
            self.comb += Case(
                select, {i: rotated.eq(doubled[32 - i * distance :]) for i in range(4)}
            )
        below = lookup(self, place, {p: 4**p - 1 for p in range(16)}, 32)
        word = Signal(32)
        self.comb += [end.eq(place + step), word.eq(pending & below | rotated & ~below)]
        self.sync += If(
            advance,
            source.data.eq(word),
            source.valid.eq(valid[-1] & end[-1]),
            source.last.eq(last[-1]),
            If(valid[-1], place.eq(end), pending.eq(Mux(end[-1], rotated, word))),
        )


class HintEncoder(LiteXModule):
    """HintBitPack (FIPS 204, Algorithm 20): `scan` for each polynomial on `sink`, then `close`.

    A row takes a cycle, and one more for each of its ones. `overflow` holds, and it stops, at
    the first index past `omega` or polynomial past MAX_HINT_POLYS.
    """

    def __init__(self, lanes: int, sweep: Sweep) -> None:
        self.sink = sink = endpoint([("data", lanes)], "hints_sink")
        self.source = source = endpoint([("data", 8)], "hints_source")
        self.scan, self.close, self.omega = Signal(), Signal(), Signal(OMEGA.width)
        self.idle, self.overflow = Signal(), Signal()
        self.counts = counts = Fifo([("data", 8)], 2 * MAX_HINT_POLYS, sweep, "hint_counts")

        ones, base, written, polys = (
            Signal(lanes),
            Signal(9),
            Signal(8),
            Signal(max=MAX_HINT_POLYS + 1),
        )
        lowest = Array(max((v & -v).bit_length() - 1, 0) for v in range(2**lanes))[ones]
        full = written >= self.omega
        self.comb += counts.sink.data.eq(written)

        self.fsm = fsm = FSM()
        fsm.act(
            "IDLE",
            self.idle.eq(1),
            NextValue(base, -lanes % 2**9),
            If(self.scan, If(polys == MAX_HINT_POLYS, NextState("STOP")).Else(NextState("SCAN"))),
            If(self.close, NextState("PAD")),
        )
        fsm.act(
            "SCAN",
            source.data.eq(base | lowest),
            If(
                ones != 0,
                source.valid.eq(~full),
                If(full, NextState("STOP")),
                If(source.ready, NextValue(ones, ones & ones - 1), NextValue(written, written + 1)),
            )
            .Elif(
                base == N - lanes,
                counts.sink.valid.eq(1),
                NextValue(polys, polys + 1),
                NextState("IDLE"),
            )
            .Else(
                sink.ready.eq(1),
                If(sink.valid, NextValue(ones, sink.data), NextValue(base, base + lanes)),
            ),
        )
        fsm.act(
            "PAD",
            source.valid.eq(~full),
            If(full, NextState("COUNTS")).Elif(source.ready, NextValue(written, written + 1)),
        )
        fsm.act(
            "COUNTS",
            counts.source.connect(source),
            NextValue(written, 0),
            NextValue(polys, 0),
            If(counts.empty, NextState("IDLE")),
        )
        fsm.act("STOP", self.overflow.eq(1))
