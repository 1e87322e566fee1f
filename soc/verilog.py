"""Turns Migen modules into Verilog files whose text depends only on the design."""

import re
import shutil
from collections.abc import Set
from pathlib import Path
from typing import Any

from litex.build.generic_platform import GenericPlatform
from litex.gen.fhdl.verilog import convert
from migen import Module, Signal


def without_comments(text: str) -> str:
    """Drops LiteX's banners, which hold the time of day."""
    return re.sub(r"^//.*\n|^/\*\n(?s:.*?)^\*/\n", "", text, flags=re.MULTILINE)


def write(module: Module, ports: Set[Signal], name: str, folder: Path) -> Any:
    """Writes `<name>.v` and its memory images, and returns the namespace of its signals."""
    # One block for each signal: LiteX's default merges them into false combinational loops.
    output = convert(module, set(ports), name, regular_comb=False)
    (folder / f"{name}.v").write_text(without_comments(output.main_source))
    for filename, content in output.data_files.items():
        (folder / filename).write_text(content)
    return output.ns


def copy_sources(platform: GenericPlatform, folder: Path) -> None:
    """Copies the Verilog of the CPU and the CFU."""
    for path, *_ in platform.sources:
        shutil.copy(path, folder)
