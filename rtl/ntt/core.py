"""The interface that every NTT core has."""

from litex.soc.interconnect import stream

from litepqc.isa.ring import COEFF_BITS
from litepqc.rtl.arith import Pipeline
from litepqc.rtl.ntt.memory import Wiper


class NttCore(Pipeline):
    """FIPS 204's NTT or its inverse (1/N included), on a stream of polynomials.

    A polynomial is N / lanes rows, in the standard's order on both sides. A row holds coefficients
    in [0, Q), the lowest index in the low bits. `sink.inverse` is constant over a polynomial, and
    directions mix freely. Results come in order. Either side may stall at any row, and timing never
    depends on the data. `source.ready` gates a pipeline, so drive it from shallow logic.

    A reset makes the core idle. Holding `wipe` with it for `wipe_cycles` also clears all data.
    """

    def __init__(self, lanes: int) -> None:
        row = ("data", lanes * COEFF_BITS)
        self.sink = stream.Endpoint([row, ("inverse", 1)])
        self.source = stream.Endpoint([row])
        self._wiper = Wiper()
        self.submodules += self._wiper
        self.wipe = self._wiper.wipe

    @property
    def wipe_cycles(self) -> int:
        return self._wiper.cycles
