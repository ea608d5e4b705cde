"""`yeeflow sweep SPEC --vary NAME=VALUES --metric METRIC`, and `yeeflow sweep --predict DIR`."""

import argparse
import contextlib
import json
import re
from pathlib import Path
from typing import Any

from yeeflow.cli import DONE, RUN_FAILED
from yeeflow.cli.arguments import add_cluster, add_device, file_or_text
from yeeflow.engine.client import warm_up

SHOWN_ROWS = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("spec", nargs="?", type=file_or_text, help="a spec file, or JSON text")
    values = "a list as 100nm,150nm or a range as 100nm:300nm:5; give it once for each name"
    add("--vary", action="append", type=_varied, default=[], metavar="NAME=VALUES", help=values)
    metrics = "a file or JSON text: one metric, or names to metrics; with --predict, a name"
    add("-m", "--metric", help=metrics)
    add("--sampling", choices=("grid", "zip", "latin_hypercube"), default="grid")
    add("--points", type=int, help="of a Latin hypercube (default: 10 per name)")
    add("--goal", type=_value, help="min, max or a value to reach")
    add("--budget-points", type=int, help="the most points that a search adds (default: 8)")
    add("-o", "--output-dir", help="the sweep's folder (default: under ./runs)")
    add_device(parser)
    add_cluster(parser)
    add("--predict", metavar="DIR", help="fit an emulator to a finished sweep")
    where = "with --predict, a point such as gap=180nm,width=0.5"
    add("--at", action="append", type=_point, default=[], metavar="POINT", help=where)
    add("--freq-hz", type=float, help="with --predict, picks from a spectrum")


def execute(args: argparse.Namespace) -> int:
    from yeeflow.schemas.issues import YeeflowError

    if args.predict and not (args.spec or args.vary):
        return _predict(args)
    for_predict = args.predict or args.at or args.freq_hz
    repeated = len(dict(args.vary)) < len(args.vary)
    if for_predict or repeated or not (args.spec and args.vary and args.metric):
        message = "Give a spec, --metric and one --vary for each name; or give --predict."
        raise YeeflowError("invalid-argument", message, "See `yeeflow sweep --help`.")
    if args.cluster is None:
        warm_up(args.device)  # the engine and the solver load while we do
    return _sweep(args)


def _sweep(args: argparse.Namespace) -> int:
    from yeeflow.agent_tools.runs import answer_of
    from yeeflow.agent_tools.sweeps import SweepAnswer
    from yeeflow.cli.output import print_json, printable, progress_bar
    from yeeflow.engine.sweep import start_sweep
    from yeeflow.engine.waiting import finish
    from yeeflow.photonics.sweeps.folder import read_sweep

    keys = ("sampling", "points", "goal", "budget_points")
    design = {key: value for key in keys if (value := getattr(args, key)) is not None}
    request = args.spec, dict(args.vary), file_or_text(args.metric), args.output_dir, args.device
    with progress_bar():
        answer = answer_of(SweepAnswer, finish(start_sweep(*request, args.cluster, **design)))
    if args.json:
        print_json(answer)
    else:
        lines = read_sweep(Path(answer.output_dir)).cells(SHOWN_ROWS)
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        table = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        print(
            *map(printable, [*table, answer.interpretation or "", *(answer.files or ())]), sep="\n"
        )
    return RUN_FAILED if answer.failed else DONE


def _predict(args: argparse.Namespace) -> int:
    from yeeflow.agent_tools.sweeps import predict_sweep
    from yeeflow.cli.output import print_json, printable
    from yeeflow.photonics.sweeps.record import words_for

    answer = predict_sweep(args.predict, args.at, args.goal, args.metric, args.freq_hz)
    if args.json:
        print_json(answer)
        return DONE
    lines = [
        f"{words_for(each.at, answer.units)}: {each.value:.6g} ± {each.two_sigma:.2g}"
        for each in answer.predictions
    ]
    if answer.next_point:
        lines.append(f"Solve next: {words_for(answer.next_point, answer.units)}.")
    print(*map(printable, [*lines, answer.interpretation, *(answer.files or ())]), sep="\n")
    return DONE


def _varied(text: str) -> tuple[str, Any]:
    name, values = _assignment(text)
    if not re.fullmatch(r"[^:,]+:[^:,]+(:\d+)?", values):
        return name, [_value(part) for part in values.split(",")]
    return name, dict(zip(("from", "to", "points"), map(_value, values.split(":")), strict=False))


def _point(text: str) -> dict[str, Any]:
    return {name: _value(value) for name, value in map(_assignment, text.split(","))}


def _assignment(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not (name.strip() and value.strip()):
        raise argparse.ArgumentTypeError(f"{text[:80]!r} is not of the form NAME=VALUE")
    return name.strip(), value


def _value(text: str) -> Any:
    """A number, true or false; anything else is text."""
    for read in (json.loads, float):
        with contextlib.suppress(ValueError):
            return read(text)
    return text.strip()
