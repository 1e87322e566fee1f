"""The engine's DMA as an AXI master."""

from litex.soc.interconnect import wishbone
from migen import FSM, Cat, If, Module, Mux, NextState, NextValue, Signal

#: A burst stays within an aligned block of 16 words, which AXI3 allows too.
_BLOCK_BITS = 4
_INCREMENTING = 0b01
_FOUR_BYTES = 0b010
#: Normal memory that is not bufferable, so a write's response means that it has arrived.
_CACHE = 0b0010


class BurstMaster(Module):
    """Turns the engine's Wishbone bursts into AXI4 bursts, one at a time.

    Wishbone does not announce a burst's length, so each AXI burst runs to the end of its block.
    Surplus read beats are dropped and surplus write beats have no strobes. The beat that ends a
    write is acknowledged only with AXI's response. An abandoned burst is finished in the same way.

    `inputs` and `outputs` hold the AXI signals by name. Every output depends only on registers.
    """

    def __init__(self, bus: wishbone.Interface) -> None:
        widths = {"awready": 1, "wready": 1, "bvalid": 1, "bresp": 2, "arready": 1}
        widths |= {"rvalid": 1, "rdata": 32, "rresp": 2, "rlast": 1}
        self.inputs = {name: Signal(bits) for name, bits in widths.items()}
        widths = {"wvalid": 1, "wdata": 32, "wstrb": 4, "wlast": 1, "bready": 1, "rready": 1}
        fields = {"valid": 1, "addr": 32, "len": 8, "size": 3, "burst": 2, "cache": 4, "prot": 3}
        widths |= {side + name: bits for side in ("aw", "ar") for name, bits in fields.items()}
        self.outputs = {name: Signal(bits) for name, bits in widths.items()}
        axi = self.inputs | self.outputs

        request, more = bus.cyc & bus.stb, bus.cti == wishbone.CTI_BURST_INCREMENTING
        address, length, left = Signal(30), Signal(_BLOCK_BITS), Signal(_BLOCK_BITS)
        following = Signal()  # Wishbone's burst still runs along with AXI's.
        held = Signal()  # Its beat waits for the write's response.
        owed = Signal()  # A write failed while no beat was waiting to be told.
        beat = following & request
        for side in ("aw", "ar"):
            self.comb += [
                axi[f"{side}addr"].eq(Cat(0, 0, address)),
                axi[f"{side}len"].eq(length),
                axi[f"{side}size"].eq(_FOUR_BYTES),
                axi[f"{side}burst"].eq(_INCREMENTING),
                axi[f"{side}cache"].eq(_CACHE),
                axi[f"{side}prot"].eq(0),
            ]
        self.comb += bus.dat_r.eq(axi["rdata"])
        self.sync += [
            If(axi["awready"], axi["awvalid"].eq(0)),
            If(axi["arready"], axi["arvalid"].eq(0)),
            # The data may be a secret, so it does not stay.
            If(axi["wready"], axi["wvalid"].eq(0), axi["wdata"].eq(0)),
            If(~request, following.eq(0), held.eq(0)),
        ]

        rest = Mux(more, ~bus.adr[:_BLOCK_BITS], 0)
        self.submodules.fsm = fsm = FSM()
        fsm.act(
            "IDLE",
            If(request & owed, bus.err.eq(1), NextValue(owed, 0)).Elif(
                request,
                NextValue(address, bus.adr),
                NextValue(length, rest),
                NextValue(left, rest),
                NextValue(following, 1),
                NextValue(axi["awvalid"], bus.we),
                NextValue(axi["arvalid"], ~bus.we),
                If(bus.we, NextState("WRITE")).Else(NextState("READ")),
            ),
        )
        fsm.act(
            "READ",
            axi["rready"].eq(1),
            If(
                axi["rvalid"],
                bus.ack.eq(beat & ~axi["rresp"][1]),
                bus.err.eq(beat & axi["rresp"][1]),
                If(~more | axi["rresp"][1], NextValue(following, 0)),
                If(axi["rlast"], NextState("IDLE")),
            ),
        )
        fsm.act(
            "WRITE",
            If(
                ~axi["wvalid"] | axi["wready"],
                NextValue(axi["wvalid"], 1),
                NextValue(axi["wdata"], Mux(beat, bus.dat_w, 0)),
                NextValue(axi["wstrb"], Mux(beat, bus.sel, 0)),
                NextValue(axi["wlast"], left == 0),
                NextValue(left, left - 1),
                If(beat & more & (left != 0), bus.ack.eq(1)).Elif(
                    beat, NextValue(following, 0), NextValue(held, 1)
                ),
                If(left == 0, NextState("RESPONSE")),
            ),
        )
        waiting, failed = held & request, axi["bresp"][1]
        fsm.act(
            "RESPONSE",
            axi["bready"].eq(1),
            If(
                axi["bvalid"],
                bus.ack.eq(waiting & ~failed),
                bus.err.eq(waiting & failed),
                NextValue(owed, failed & ~waiting),
                NextValue(held, 0),
                NextState("IDLE"),
            ),
        )
