"""`yeeflow plot SPEC` and `yeeflow plot RESULT`."""

import argparse
import os
from pathlib import Path

from yeeflow.agent_tools.definition import define
from yeeflow.cli import DONE
from yeeflow.cli.arguments import file_or_text
from yeeflow.cli.output import print_json, printable, progress_bar

_NOT_FOR_THE_TOOL = ("source", "json", "execute")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    sources = "a spec; the folder of a run, study, sweep or S-matrix; a .sNp file; or saved modes"
    add("source", type=file_or_text, help=sources)
    add("-o", "--output-path", help="a .png, .svg or .pdf; a .gif animates a field")
    add("--axis", help="cut across x, y or z")
    add("--position-um", type=float, help="of the cut")
    add("--wavelength-um", type=float, help="default: the middle of the band")
    add("--window-um", type=_window, help="zooms in on a spec, as x=-1:1,y=0:2")
    add("--monitor", help="default: every flux, or the first")
    add("-m", "--metric", help="a .json file or JSON text; of a sweep, a name")
    add("--field", help="a component, or E or H")
    add("--part", help="real, imag, abs, phase or db")
    add("--time-s", type=float, help="picks a snapshot")
    add("--compare", nargs="+", metavar="RESULT", help="others, drawn over a panel of ratios")


def execute(args: argparse.Namespace) -> int:
    source = args.source
    is_spec = not isinstance(source, Path) or (
        source.suffix.lower() == ".json" and not os.path.isdir(source)  # noqa: PTH112 (it never raises)
    )
    given = {k: v for k, v in vars(args).items() if v is not None and k not in _NOT_FOR_THE_TOOL}
    tool, key = ("plot_scene", "spec") if is_spec else ("plot_result", "result_dir")
    with progress_bar():
        answer = define(tool).call(given | {key: source})
    if args.json:
        print_json(answer)
    else:
        print(*(printable(getattr(answer, key)) for key in ("description", "path")), sep="\n")
    return DONE


def _window(text: str) -> dict[str, list[str]]:
    parts = (part.partition("=") for part in text.split(","))
    return {axis.strip(): span.split(":") for axis, _, span in parts}
