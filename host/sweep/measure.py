"""Measures one point: `python -m litepqc.sweep.measure`, with JSON on its standard streams.

A process for each point keeps a crash, or a lack of memory, from reaching the others.
"""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from litepqc.algorithms import algorithm
from litepqc.bench import KERNELS
from litepqc.bench.job import Job
from litepqc.bench.measure import measure_all
from litepqc.bench.target import Target
from litepqc.boards import area
from litepqc.boards.synth.yosys import OWNERS_FILE, Synthesis, synthesise
from litepqc.soc.config import Config
from litepqc.soc.cpu import generate
from litepqc.soc.errors import LitePQCError
from litepqc.soc.parts import make_cfu, make_engine
from litepqc.sweep.spec import Point
from litepqc.sweep.state import RESOURCES, sources
from litepqc.sweep.workers import Message, serve


def cfu_area(config: Config) -> Synthesis:
    """The CFU alone, with the ports that the CPU connects. Every published figure of it is this."""
    cfu = make_cfu(config)
    return area.measure(cfu, [*cfu.inputs, *cfu.outputs])


def cpu_area(config: Config) -> Synthesis:
    """The core with its caches, and without the datapath of the custom instructions."""
    with tempfile.TemporaryDirectory(prefix="litepqc-") as name:
        shutil.copy(generate.verilog(config), name)
        Path(name, OWNERS_FILE).write_text("{}")
        return synthesise(Path(name), "VexRiscv")


def _runs(point: Point, op: str) -> int | None:
    """A kernel takes `bench`'s few samples, since its first is mostly cache misses."""
    return None if op in KERNELS else point.runs if op.startswith("sign") else 1


def measure(point: Point) -> dict[str, Any]:
    """Mean cycles on the whole SoC, and the area of the parts that the sweep may vary."""
    # The area comes first: what a process has generated before sways the order of the Verilog, and
    # so the LUTs, and whether the simulator's SoC is generated depends on the build cache.
    # The parts are apart, so that the points which share an engine or a CFU share its synthesis.
    parts = [cfu_area(point.config)]
    if point.with_cpu:
        parts.append(cpu_area(point.config))
    if point.config.engine:
        parts.append(area.measure(make_engine(point.config)))

    target, alg = Target(point.backend, point.config), algorithm(point.alg)
    jobs = [Job(target, alg, op, runs=_runs(point, op)) for op in point.ops]
    cycles = {result.op: result.mean for result in measure_all(jobs, workers=1, reuse=True)}
    return {
        "cycles": cycles,
        "area": {name: sum(part.usage[name] for part in parts) for name in RESOURCES},
        "logic_delay_ns": max(part.logic_delay_ns or 0.0 for part in parts),
        "tool": parts[0].tool,
    }


def _answer(request: Message) -> Message:
    if request["sources"] != sources():
        raise LitePQCError("the worker's LitePQC differs from the one that began the sweep")
    fields = request["point"]
    return measure(Point(**fields | {"config": Config(**fields["config"])}))


if __name__ == "__main__":
    serve(_answer)
