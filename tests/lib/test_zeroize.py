"""litepqc_zeroize reaches the polymul peripheral too."""

import random
import re
import struct

from litepqc.isa.polymul import SLOTS
from litepqc.sim import spike, verilator
from litepqc.soc import config
from litepqc.soc.firmware import build_firmware
from tests.lib.builds import C, Q

SOC = config.resolve("standard", ["engine=false", "polymul=true"])
#: Where the program's own copy of the polynomial lies: the CPU, the RAM and the UART's FIFO.
OUTSIDE = re.compile(r"VexRiscv|^ram$|^storage")


def states(image, seed):
    """The SoC's registers and memories, before and after zeroizing."""
    rng, found = random.Random(seed), []
    with verilator.Simulation(image, max_cycles=5_000_000) as simulation:
        for request in (struct.pack("<256I", *(rng.randrange(Q) for _ in range(256))), b"z"):
            simulation.settle()
            simulation.write(request)
            simulation.settle()
            assert simulation.read_until(b"\n", 120) == b"0\n"
            found.append(simulation.state())
    return found


def test_nothing_in_the_peripheral_depends_on_its_polynomials_afterwards():
    image = build_firmware(SOC, C / "polymul_residue.c", "software")
    before, after = (
        {n: len(first[n]) for n in first if first[n] != second[n] and not OUTSIDE.search(n)}
        for first, second in zip(states(image, 1), states(image, 2), strict=True)
    )
    assert 4 * SLOTS * 256 in before.values()
    assert after == {}


def test_zeroize_works_in_spike_which_has_no_such_peripheral(tmp_path):
    source = tmp_path / "main.c"
    source.write_text('#include "litepqc/wipe.h"\nint main(void) { return litepqc_zeroize(); }\n')
    assert spike.run(build_firmware(SOC, source, "software"), max_cycles=1_000_000).status == 0
