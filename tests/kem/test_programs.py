"""Whole C programs: one on pqm4's interface, and the manual's example."""

import re
import subprocess
from pathlib import Path

from litepqc.sim import native
from tests.kem.calls import ORACLES, SEED, C

PAGE = Path(__file__).parents[2] / "docs" / "mlkem.md"


def test_pqm4s_interface(alg):
    flags = [f"-DLITEPQC_KEM={alg.replace('ML-KEM-', 'MLKEM_')}"]
    program = native.build(sources=[C / "pqm4_api.c"], program_flags=flags)
    pk, sk = ORACLES[alg].key_derive(SEED)
    secret, ct = ORACLES[alg]._encaps_internal(pk, SEED[:32])
    expected = f"{alg}\n".encode() + pk + sk + ct + 2 * secret
    assert subprocess.check_output([program], timeout=60) == expected


def test_the_manuals_example_runs(tmp_path):
    source = tmp_path / "example.c"
    source.write_text(re.search(r"```c\n(.*?)```", PAGE.read_text(), re.S)[1])
    assert subprocess.check_output([native.build(sources=[source])], timeout=60) == b"agreed\n"
