"""``python -m litepqc.bench.gate``: fail if a mean breaks its limit or has risen since recorded."""

import argparse
import sys
from collections.abc import Sequence

from litepqc.bench import MAIN_OPS, compare, suite
from litepqc.bench.oracle import MismatchError
from litepqc.bench.results import Result
from litepqc.cli import options
from litepqc.soc.errors import LitePQCError

MAX_RISE_PERCENT = 2
DEFAULT_GROUPS = ("standard", "isa")

#: Cycles for key generation, signing and verification that no change may exceed.
LIMITS = {
    ("engine (standard)", "ML-DSA-65"): (16_000, 65_000, 15_000),
    ("ise (isa)", "ML-DSA-44"): (320_000, 1_537_000, 350_000),
}


def over_limit(measured: Sequence[Result]) -> list[str]:
    limits = {
        (*where, op): limit
        for where, triple in LIMITS.items()
        for op, limit in zip(MAIN_OPS, triple, strict=True)
    }
    return [
        f"{' '.join(suite.key(r))} takes {r.mean:,.0f} cycles, over its limit of {limit:,}"
        for r in measured
        if r.mean > (limit := limits.get(suite.key(r), r.mean))
    ]


def regressions(pairs: Sequence[compare.Pair]) -> list[str]:
    found = []
    for pair in pairs:
        name = " ".join(suite.key(pair.new)) if pair.new else ""
        if pair.rise is None:
            found.append(f"{name} is not recorded; run with --update")
        elif pair.rise > MAX_RISE_PERCENT:
            found.append(f"{name} rose by {pair.rise:.1f}%; if that is intended, run with --update")
    return found


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m litepqc.bench.gate", description=__doc__)
    known, usual = ", ".join(suite.GROUPS), ", ".join(DEFAULT_GROUPS)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"{known} or all ({usual})")
    parser.add_argument("--update", action="store_true", help="record the new results")
    parser.add_argument("--jobs", type=options.positive, metavar="N", help="simulators at once")
    args = parser.parse_args(argv)
    groups = suite.GROUPS if args.groups == ["all"] else args.groups or DEFAULT_GROUPS
    if not set(groups) <= set(suite.GROUPS):
        parser.error(f"choose groups from {known}")
    try:
        before = {suite.key(result): result for result in suite.recorded()}
        measured = suite.run(groups, args.jobs)
    except LitePQCError as error:
        print(f"benchmark: {error}", file=sys.stderr)
        return 1 if isinstance(error, MismatchError) else 2

    pairs = [compare.Pair(before.get(suite.key(result)), result) for result in measured]
    print(compare.table(pairs).text(), end="")
    if args.update:
        suite.record(measured)
    complaints = over_limit(measured) + ([] if args.update else regressions(pairs))
    for complaint in complaints:
        print(f"benchmark: {complaint}", file=sys.stderr)
    return int(bool(complaints))


if __name__ == "__main__":
    sys.exit(main())
