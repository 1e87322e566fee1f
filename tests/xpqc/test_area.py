"""The CFU's budgets, from Yosys for Xilinx 7-series."""

import json

import pytest

from litepqc.boards.area import measure
from litepqc.cli.main import main
from litepqc.rtl.cfu import Cfu
from litepqc.soc.config import PROFILES

pytestmark = pytest.mark.slow


def test_the_standard_cfu_is_small_and_no_slower_than_the_rest():
    synthesis = measure(Cfu(PROFILES["standard"].xpqc_groups))
    assert synthesis.usage["lut"] <= 400
    assert synthesis.logic_delay_ns <= 5.0


def test_the_whole_isa_soc_takes_at_most_9500_luts(tmp_path):
    report = tmp_path / "synth.json"
    assert (
        main(["synth", "--board", "arty-a7-100t", "--profile", "isa", "--json", str(report)]) == 0
    )
    assert json.loads(report.read_text())["lut"] <= 9500
