"""``python -m litepqc.figures [PART...]``: measure again and rewrite the manual's tables."""

import argparse
import importlib
import pkgutil
import sys
from collections.abc import Sequence
from pathlib import Path

from litepqc import figures
from litepqc.figures._blocks import rewrite
from litepqc.soc.errors import LitePQCError


def main(argv: Sequence[str] | None = None) -> int:
    parts = [m.name for m in pkgutil.iter_modules(figures.__path__) if not m.name.startswith("_")]
    parser = argparse.ArgumentParser(prog="python -m litepqc.figures", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(parts)} (all)")
    args = parser.parse_args(argv)
    if unknown := set(args.parts) - set(parts):
        parser.error(f"no part {', '.join(sorted(unknown))}; choose from {', '.join(parts)}")
    if not Path("docs").is_dir():
        parser.error("run this from the root of a checkout")

    pages = [*Path().glob("README.md"), *sorted(Path("docs").glob("*.md"))]
    try:
        for part in args.parts or parts:
            print(f"figures: {part}", file=sys.stderr)
            blocks = importlib.import_module(f"{figures.__name__}.{part}").blocks()
            for page in rewrite(pages, blocks):
                print(f"figures: rewrote {page}", file=sys.stderr)
    except LitePQCError as error:
        print(f"figures: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
