"""The pack unit: everything that writes bytes, to memory or into a sponge."""

from migen import FSM, Array, Cat, If, Mux, NextState, Signal

from litepqc.isa import engine
from litepqc.isa.engine import Unit
from litepqc.isa.ring import COEFF_BITS
from litepqc.rtl.engine.commands import CommandUnit, operand
from litepqc.rtl.engine.dma import DmaWriter
from litepqc.rtl.engine.encoder import Encoder, HintEncoder
from litepqc.rtl.engine.mover import Mover
from litepqc.rtl.engine.slots import SlotReader
from litepqc.rtl.engine.streams import Fifo, Regroup, Sweep, endpoint, fires


class Pack(CommandUnit):
    """Runs one command at a time; its bytes may still be in `writer` when it is done."""

    def __init__(self, lanes: int, movers: list[Mover], sweep: Sweep) -> None:
        super().__init__(Unit.PACK)
        self.reader = reader = SlotReader(lanes, sweep, "pack_read")
        self.regroup = regroup = Regroup(lanes * COEFF_BITS, 2 * COEFF_BITS)
        self.encoder = encoder = Encoder()
        self.hints = hints = HintEncoder(lanes, sweep)
        self.writer = writer = DmaWriter(sweep)
        # Deep enough to keep packing through a permutation.
        self.absorbed = absorbed = Fifo([("data", 32)], 32, sweep, "pack_absorbed")

        command, rows = self.command, reader.source
        core, stores, absorbs = Signal(max=max(len(movers), 2)), Signal(), Signal()
        self.fsm = fsm = FSM()
        self.sync += If(
            fsm.ongoing("IDLE"),
            stores.eq(self.is_one_of("PACK", "PACK_ABSORB")),
            absorbs.eq(self.is_one_of("ABSORB_POLY", "PACK_ABSORB")),
            encoder.format.eq(operand(command, engine.FORMAT)),
            hints.omega.eq(operand(command, engine.OMEGA)),
            If(fires(command), core.eq(command.core)),
        )

        # The FIFO feeds one core at a time.
        same_core = absorbed.empty | (command.core == core) if len(movers) > 1 else 1
        aims = self.is_one_of("TARGET")
        fsm.act(
            "IDLE",
            command.ready.eq(same_core & (writer.idle | ~aims)),
            If(
                fires(command),
                writer.load.eq(aims),
                reader.slot.valid.eq(self.decode(lambda c: engine.POLY in c.operands)),
                hints.scan.eq(self.is_one_of("PACK_HINT")),
                hints.close.eq(self.is_one_of("HINT_END")),
                If(self.decode(lambda c: engine.FORMAT in c.operands), NextState("ENCODE"))
                .Elif(
                    self.is_one_of("SQUEEZE", "STORE_SEED")
                    & (operand(command, engine.LENGTH) != 0),
                    NextState("COPY"),
                )
                .Else(NextState("HINTS")),
            ),
        )
        retire = [self.done.eq(1), NextState("IDLE")]
        words, copied = encoder.source, endpoint(writer.sink.description.payload_layout, "copied")
        fsm.act("ENCODE", If(fires(words) & words.last, *retire))
        fsm.act("COPY", If(fires(copied) & copied.last, *retire))
        fsm.act("HINTS", If(hints.idle, *retire))
        encoding, copying = fsm.ongoing("ENCODE"), fsm.ongoing("COPY")

        beats = writer.sink
        self.comb += [
            writer.pointer.eq(command.data),
            reader.slot.index.eq(operand(command, engine.POLY)),
            regroup.sink.valid.eq(rows.valid & encoding),
            regroup.sink.data.eq(rows.data),
            hints.sink.valid.eq(rows.valid),
            hints.sink.data.eq(Cat(rows.data[i * COEFF_BITS] for i in range(lanes))),
            rows.ready.eq(regroup.sink.ready & encoding | hints.sink.ready),
            regroup.source.connect(encoder.sink),
            words.ready.eq((beats.ready | ~stores) & (absorbed.sink.ready | ~absorbs)),
            absorbed.sink.valid.eq(fires(words) & absorbs),
            absorbed.sink.data.eq(words.data),
            absorbed.source.ready.eq(Array(mover.from_packer.ready for mover in movers)[core]),
            hints.source.ready.eq(beats.ready),
            copied.ready.eq(beats.ready & copying),
            beats.valid.eq(fires(words) & stores | copied.valid & copying | hints.source.valid),
            beats.data.eq(Mux(copying, copied.data, words.data)),
            If(~copying & ~encoding, beats.data[:8].eq(hints.source.data)),
            beats.offset.eq(Mux(copying, copied.offset, 0)),
            beats.count.eq(Mux(copying, copied.count, Mux(encoding, 4, 1))),
        ]
        for i, mover in enumerate(movers):
            chosen = core == i if len(movers) > 1 else 1
            self.comb += [
                mover.from_packer.valid.eq(absorbed.source.valid & chosen),
                mover.from_packer.data.eq(absorbed.source.data),
                If(chosen, mover.to_packer.connect(copied)),
            ]
