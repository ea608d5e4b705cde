"""`yeeflow export DIR` and `yeeflow export SCENE`."""

import argparse
from pathlib import Path
from typing import get_args

from yeeflow.agent_tools.export import export_result
from yeeflow.cli import DONE
from yeeflow.cli.arguments import file_or_text
from yeeflow.cli.output import print_json, printable
from yeeflow.photonics.export.folder import Format


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=file_or_text, help="a result or S-matrix folder, or a Scene")
    parser.add_argument(
        "-f", "--format", choices=get_args(Format), help="default: csv, or wire for a Scene"
    )
    parser.add_argument("-o", "--output-dir", help="a new or empty folder (default: under ./runs)")
    parser.add_argument(
        "--monitor", action="append", dest="monitors", help="only this one; may be repeated"
    )


def execute(args: argparse.Namespace) -> int:
    is_spec = not isinstance(args.source, Path) or args.source.is_file()
    answer = export_result(
        args.format or ("wire" if is_spec else "csv"),
        result_dir=None if is_spec else args.source,
        monitors=args.monitors,
        spec=args.source if is_spec else None,
        output_dir=args.output_dir,
    )
    if args.json:
        print_json(answer)
    else:
        print(*map(printable, answer.files), sep="\n")
        print(f"{answer.n_files} in all, {answer.bytes:,} bytes")
    return DONE
