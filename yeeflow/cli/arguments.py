"""The arguments that several commands share."""

import argparse
from pathlib import Path


def add_spec(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", type=file_or_text, help="a spec file, or JSON text")
    add_device(parser)


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--device", default="cpu", help="cpu (the default), cuda, vulkan, gpu, gpu:N or auto"
    )


def add_cluster(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cluster",
        metavar="ADDRESS",
        help="solve on this Dask scheduler's workers, and report to your own Prefect server",
    )


def file_or_text(text: str) -> str | Path:
    """On a command line, a file is a file whatever its name ends in."""
    return text if text.lstrip().startswith(("{", "[")) else Path(text)
