"""`yeeflow examples [DIR]`."""

import argparse
import importlib.resources
from collections.abc import Iterator
from importlib.resources.abc import Traversable
from pathlib import Path

from yeeflow.cli import DONE
from yeeflow.cli.output import print_json, printable
from yeeflow.schemas.issues import YeeflowError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default=Path("examples"), help="default: ./examples"
    )


def execute(args: argparse.Namespace) -> int:
    copied, kept = [], []
    try:
        for source, target in _files(importlib.resources.files("yeeflow.examples"), args.folder):
            if target.exists():  # the user may have edited it
                kept.append(str(target))
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(source.read_bytes())
                copied.append(str(target))
    except OSError as error:
        message = f"Cannot copy the examples to {args.folder}: {error}."
        raise YeeflowError("invalid-argument", message, "Choose another folder.") from None
    if args.json:
        print_json({"copied": copied, "kept": kept})
    else:
        print(printable(f"Copied {len(copied)} files to {args.folder}."))
        if kept:
            print(f"{len(kept)} were there already, and are left as they were.")
    return DONE


def _files(source: Traversable, target: Path) -> Iterator[tuple[Traversable, Path]]:
    for entry in sorted(source.iterdir(), key=lambda entry: entry.name):
        if entry.is_file():
            yield entry, target / entry.name
        elif entry.name != "__pycache__":
            yield from _files(entry, target / entry.name)
