"""`litepqc export`: the engine and its library, for designs without LiteX."""

import argparse
from pathlib import Path

from litepqc.cli import options
from litepqc.errors import InputError
from litepqc.soc.export import BUSES


def register(subparsers: options.Subparsers) -> None:
    parser = subparsers.add_parser(
        "export", help="write the engine as Verilog, with its registers and C library"
    )
    parser.add_argument("--bus", required=True, choices=BUSES)
    parser.add_argument("--out", required=True, type=Path, metavar="DIR")
    parser.add_argument("--force", action="store_true", help="replace files that differ")
    options.add_config(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from litepqc.soc.export import bundle, software

    if args.out.exists() and not args.out.is_dir():
        raise InputError(f"cannot write into {args.out}: it is not a folder")
    texts = bundle.files(options.config(args), args.bus)
    for name, text in texts.items():
        path = args.out / name
        if not args.force and path.exists() and path.read_bytes() != text.encode():
            raise InputError(f"{path} exists and differs; pass --force to replace it")
    software.write(texts, args.out)
    print(f"wrote {len(texts)} files; start with {args.out / 'README.md'}")
    return 0
