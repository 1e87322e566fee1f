"""Checks types and imports on the package as it is imported, which is not how it is laid out."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SUBPACKAGES = ("boards", "isa", "rtl", "sim", "soc", "sw")
BIN = Path(sys.executable).parent
CHECKS: list[list[str | Path]] = [
    [BIN / "mypy", *("-p", "litepqc", "-m", "litex_build", "-p", "examples", "-p", "scripts")],
    [BIN / "lint-imports", "--no-cache"],
]


def passes(command: list[str | Path], view: str) -> bool:
    result = subprocess.run(
        command,
        cwd=ROOT,
        env={**os.environ, "MYPYPATH": view, "PYTHONPATH": view},
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    if result.returncode:
        # Name the files where they really are.
        report = re.sub(rf"\S*/litepqc/(?=({'|'.join(SUBPACKAGES)})/)", "", result.stdout)
        print(re.sub(r"\S*/litepqc/", "host/", report), end="")
    return result.returncode == 0


def main() -> int:
    with tempfile.TemporaryDirectory() as view:
        package = Path(view) / "litepqc"
        package.mkdir()
        for path in [*(ROOT / "host").iterdir(), *(ROOT / name for name in SUBPACKAGES)]:
            (package / path.name).symlink_to(path)
        passed = [passes(command, view) for command in CHECKS]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
