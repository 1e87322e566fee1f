"""Runs mypy on the package as it is imported, which is not how the checkout is laid out."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SUBPACKAGES = ("boards", "isa", "rtl", "sim", "soc", "sw")


def main() -> int:
    with tempfile.TemporaryDirectory() as view:
        package = Path(view) / "litepqc"
        package.mkdir()
        for path in [*(ROOT / "host").iterdir(), *(ROOT / name for name in SUBPACKAGES)]:
            (package / path.name).symlink_to(path)
        result = subprocess.run(
            [sys.executable, "-m", "mypy", "-p", "litepqc", "-m", "litex_build"],
            cwd=ROOT,
            env={**os.environ, "MYPYPATH": view},
            stdout=subprocess.PIPE,
            text=True,
            check=False,
        )
    # Name the files where they really are.
    report = re.sub(rf"\S*/litepqc/(?=({'|'.join(SUBPACKAGES)})/)", "", result.stdout)
    print(re.sub(r"\S*/litepqc/", "host/", report), end="")
    return result.returncode


if __name__ == "__main__":
    sys.exit(main())
