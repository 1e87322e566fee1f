"""`litepqc bench`: cycles of whole operations and kernels."""

import argparse
import dataclasses
import shlex
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from litepqc.algorithms import DEFAULT_ALGORITHM, SEED_BYTES, Algorithm
from litepqc.bench import (
    FAMILY_OPS,
    KEM_OPS,
    KERNELS,
    MAIN_OPS,
    MAX_CYCLES,
    MAX_RUNS,
    PQM4_PROGRAMS,
    PREPARED_OPS,
)
from litepqc.cli import options
from litepqc.errors import InputError
from litepqc.io import files
from litepqc.io.table import FORMATS, visible
from litepqc.soc.config import DEFAULT_PROFILE

if TYPE_CHECKING:
    from litepqc.bench.foreign.folder import Folder
    from litepqc.bench.job import Job
    from litepqc.bench.results import Result
    from litepqc.bench.target import Target

_OPS = tuple(dict.fromkeys((*MAIN_OPS, *PREPARED_OPS, *KEM_OPS, *KERNELS)))
_OP_GROUPS = {"kernels": KERNELS, "all": _OPS}
MAX_JOBS = 1024
#: Times MAX_RUNS, as for pqm4's programs, it still fits the simulators' 64 bits.
_MAX_LIMIT = 10**13


def add_simulator(parser: argparse.ArgumentParser, *, several_backends: bool = False) -> None:
    """The options of a command that boots firmware of its own; `targets` reads them."""
    parser.add_argument("--device", default="rtl", help="rtl (default) or spike")
    parser.add_argument(
        "--timeout",
        type=options.seconds,
        metavar="SECONDS",
        help="deadline for each call or program",
    )
    options.add_config(parser)
    options.add_backend(parser, repeat=several_backends)


def add_limit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--max-cycles",
        type=at_most(_MAX_LIMIT),
        default=MAX_CYCLES,
        metavar="N",
        help=f"stop a call or program that runs longer (default: {MAX_CYCLES:,})",
    )


def at_most(limit: int) -> Callable[[str], int]:
    """An argument type for a count."""

    def convert(text: str) -> int:
        if options.positive(text) > limit:
            raise argparse.ArgumentTypeError(f"expected a positive whole number up to {limit:,}")
        return int(text)

    return convert


def flags(text: str) -> list[str]:
    """An argument type for compiler flags."""
    return shlex.split(text)


def targets(args: argparse.Namespace, backends: Iterable[str | None]) -> "list[Target]":
    from litepqc.bench.target import Target

    config, profile = options.config(args), args.profile or DEFAULT_PROFILE
    names = dict.fromkeys(map(config.backend, backends))
    if args.units is not None and "offload" not in names:
        raise InputError("--units applies only to --backend offload")
    units = Target.units if args.units is None else args.units
    return [
        Target(name, config, profile, args.device, units, args.timeout or Target.timeout)
        for name in names
    ]


def register(subparsers: options.Subparsers) -> None:
    parser = subparsers.add_parser("bench", help="measure operations and kernels")
    add = parser.add_argument
    add_simulator(parser, several_backends=True)
    add_limit(parser)
    options.add_alg(parser, repeat=True)
    add(
        "--op",
        action="append",
        type=str.lower,
        choices=[*_OPS, *_OP_GROUPS],
        metavar="OP",
        help=f"{', '.join([*_OPS, *_OP_GROUPS])} (default: the scheme's three)",
    )
    add("--runs", type=at_most(MAX_RUNS), metavar="N", help="samples of each operation")
    add(
        "--seed",
        type=options.hex_bytes(),
        metavar="HEX",
        help="the key's seed (default: zero bytes)",
    )
    options.add_input(parser, "--messages", "a JSON array of strings to sign (default: generated)")
    add(
        "--estimate",
        action=argparse.BooleanOptionalAction,
        help="fit signing from a few messages (default: on slow backends, unless --runs or "
        "--messages is given)",
    )
    add("--jobs", type=at_most(MAX_JOBS), metavar="N", help="simulators at once (default: cores)")
    add(
        "--impl",
        type=options.input_folder,
        metavar="DIR",
        help="measure a pqm4- or PQClean-style folder instead",
    )
    add(
        "--cflags",
        type=flags,
        metavar="FLAGS",
        help="compiler flags for --impl, as in --cflags=-Os",
    )
    add("--no-oracle", action="store_true", help="check --impl only by its own verification")
    add("--pqm4", choices=PQM4_PROGRAMS, help="run one of pqm4's programs and print its output")
    options.add_json(parser)
    add("--format", choices=list(FORMATS), default="table", help="of standard output")
    options.add_output(parser, "--html", "write a report with plots")
    add("--functions", action="store_true", help="also print each function's counts")
    add(
        "--timeline",
        type=at_most(_MAX_LIMIT),
        nargs="?",
        const=100,
        metavar="CYCLES",
        help="draw the engine's units as text, this many cycles to a column (default: 100)",
    )
    parser.set_defaults(run=run)


def _for_kem(args: argparse.Namespace, target: "Target") -> "Target":
    from litepqc.api.simulated import kem_backend

    backend, units = kem_backend(target.config, args.backend and target.backend, args.units)
    return dataclasses.replace(target, backend=backend, units=tuple(units or target.units))


def _subjects(args: argparse.Namespace) -> "list[tuple[Target, Algorithm | None, Folder | None]]":
    from litepqc.bench.foreign import folder

    algs = list(dict.fromkeys(args.alg or [None]))
    if args.impl is None:
        if args.cflags is not None or args.no_oracle:
            raise InputError("--cflags and --no-oracle apply only to --impl")
        chosen = targets(args, args.backend or [None])
        return [
            (
                _for_kem(args, target) if alg and alg.kem else target,
                alg or DEFAULT_ALGORITHM,
                None,
            )
            for alg in algs
            for target in chosen
        ]
    if options.config(args).masked:
        raise InputError("a masked SoC runs only its own ML-DSA; use --impl with another --profile")
    cflags = folder.DEFAULT_FLAGS if args.cflags is None else args.cflags
    chosen = targets(args, args.backend or ["software"])
    return [
        (target, None if args.no_oracle else found.alg, found)
        for found in (
            folder.inspect(Path(args.impl), chosen[0].config, cflags, alg) for alg in algs
        )
        for target in dict.fromkeys(found.adapt(t, args.units is not None) for t in chosen)
    ]


def _jobs(args: argparse.Namespace) -> "list[Job]":
    from litepqc.bench.job import Job
    from litepqc.bench.workloads import messages

    texts = tuple(messages.read(args.messages)) if args.messages is not None else None
    jobs = []
    for target, alg, folder in _subjects(args):
        unknown = KEM_OPS if folder and folder.declared.kem else MAIN_OPS
        usual, prepared = FAMILY_OPS[alg.family] if alg else (unknown, ())
        others = () if folder else (*prepared, *KERNELS)
        asked = dict.fromkeys(
            op for name in args.op or usual for op in _OP_GROUPS.get(name, [name])
        )
        seed_bytes = alg.seed_bytes if alg else SEED_BYTES
        seed = bytes(seed_bytes) if args.seed is None else args.seed
        subject = folder.name if folder else alg
        if len(seed) != seed_bytes:
            raise InputError(f"--seed: {subject} takes {seed_bytes} bytes, not {len(seed)}")
        if not (ops := [op for op in asked if op in (*usual, *others)]):
            raise InputError(f"{subject} has no operation {args.op[0]}")
        jobs += [Job(target, alg, op, seed, texts, args.runs, args.estimate, folder) for op in ops]
    if unused := set(args.op or ()) - set(_OP_GROUPS) - {job.op for job in jobs}:
        raise InputError(f"{subject} has no operation {min(unused)}")
    return jobs


def _run_pqm4(args: argparse.Namespace) -> int:
    from litepqc.bench.foreign import pqm4, program

    unused = {"--op": args.op, "--messages": args.messages, "--json": args.json}
    unused |= {"--html": args.html, "--seed": args.seed, "--timeline": args.timeline}
    unused["--functions"] = args.functions
    if given := [name for name, value in unused.items() if value]:
        raise InputError(f"--pqm4 prints pqm4's own format on its own inputs; drop {given[0]}")
    failed = False
    for target, alg, folder in _subjects(args):
        runs = args.runs or 1
        firmware = pqm4.build(target, args.pqm4, folder or alg or DEFAULT_ALGORITHM, runs)
        if target.device == "spike":
            print("litepqc: in Spike, the `cycles` are instructions", file=sys.stderr)
        with target.start(firmware, stdin=b"", max_cycles=args.max_cycles * runs) as simulation:
            result = program.finish(simulation, sys.stdout.buffer, target.timeout)
        failed |= result.status != 0
    return int(failed)


def check_functions(args: argparse.Namespace) -> None:
    if args.functions and args.format == "csv":
        raise InputError("CSV holds one table, so it takes no --functions; the JSON has them")


def print_functions(args: argparse.Namespace, measured: "list[Result]") -> None:
    from litepqc.bench.report import views

    for table in views.functions(measured) if args.functions else ():
        print(f"\n{FORMATS[args.format](table)}", end="")


def _print(args: argparse.Namespace, measured: "list[Result]") -> None:
    from litepqc.bench.logs import activity
    from litepqc.bench.report import views

    print(views.render(measured, args.format), end="")
    print_functions(args, measured)
    for result in measured:
        if args.timeline and (line := result.timeline):
            title = visible(f"{result.label}: {result.alg} {result.op}")
            print(f"\n{title}, {line.cycles:,} cycles")
            print(activity.draw(line, args.timeline), end="")


def run(args: argparse.Namespace) -> int:
    from litepqc.bench import measure, results
    from litepqc.bench.oracle import MismatchError

    if args.pqm4:
        return _run_pqm4(args)
    check_functions(args)
    if args.functions and args.device != "rtl":
        raise InputError("Spike has no pipeline or caches, so --functions needs --device rtl")
    jobs = _jobs(args)
    if args.timeline and not any(j.target.uses_engine and j.target.device == "rtl" for j in jobs):
        raise InputError("--timeline needs the engine or offload backend on RTL")
    try:
        measured = measure.measure_all(jobs, workers=args.jobs, max_cycles=args.max_cycles)
    except MismatchError as error:
        print(f"litepqc: {error}", file=sys.stderr)
        return 1

    environment = measure.environment(measured)
    outputs = []
    if args.json is not None:
        document = results.document(measured, environment)
        outputs.append(files.Output(args.json, files.json_text(document)))
    if args.html is not None:
        from litepqc.bench.report import area, page

        text = page.render(measured, environment, area.of(measured))
        outputs.append(files.Output(args.html, text))
    # The files come first, so that a closed standard output does not lose a long run.
    files.write_together(outputs)
    if "-" not in (args.json, args.html):
        _print(args, measured)
    return 0
