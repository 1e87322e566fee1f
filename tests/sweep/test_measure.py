"""What one point hands to synthesis."""

import subprocess
import sys

# Migen's signals are numbered for a whole process, so each case needs a fresh one.
POINT = """
import hashlib, sys, types
from migen import Signal
from litepqc.boards.synth import yosys
from litepqc.sweep import measure, spec, state

def synthesise(folder, top, dsp):
    print(hashlib.sha256((folder / "top.v").read_bytes()).hexdigest())
    return types.SimpleNamespace(usage=dict.fromkeys(state.RESOURCES, 0), logic_delay_ns=0, tool="")

def simulate(jobs, **options):
    for _ in range(int(sys.argv[2])):
        Signal()
    return []

yosys.synthesise, measure.measure_all = synthesise, simulate
measure.measure(*spec.load(sys.argv[1]).points)
"""


def test_the_area_is_of_the_same_verilog_whether_or_not_the_simulator_was_cached(tmp_path):
    sweep = tmp_path / "sweep.toml"
    sweep.write_text("version = 1\n[[grid]]\nlanes = 2\nbutterflies = 4\n")
    cached, generated = (
        subprocess.check_output([sys.executable, "-c", POINT, sweep, signals], timeout=300).split()
        for signals in ("0", "777")
    )
    assert len(cached) == 2  # The CFU and the engine.
    assert generated == cached
