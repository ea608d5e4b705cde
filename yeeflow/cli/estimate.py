"""`yeeflow estimate SPEC`."""

import argparse

from rich import filesize

from yeeflow.agent_tools.specs import estimate
from yeeflow.cli import DONE
from yeeflow.cli.arguments import add_spec
from yeeflow.cli.output import print_fields, print_json

TIME_UNITS = (("days", 86_400), ("hours", 3600), ("minutes", 60))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)


def execute(args: argparse.Namespace) -> int:
    cost = estimate(args.spec, device=args.device)
    if args.json:
        print_json(cost)
        return DONE
    print_fields(
        {
            "cells": f"{' x '.join(map(str, cost.cells_per_axis))} = {cost.num_cells:,}",
            "steps": f"{cost.num_steps:,} of {cost.dt_s:.4g} s",
            "time": _duration(cost.cpu_seconds.low, cost.cpu_seconds.high),
            "memory": filesize.decimal(cost.memory_bytes),
            "output": filesize.decimal(cost.output_bytes),
        }
    )
    print(*cost.notes, sep="\n")
    return DONE


def _duration(low_s: float, high_s: float) -> str:
    unit, size = next((each for each in TIME_UNITS if low_s >= 2 * each[1]), ("s", 1))
    return f"{low_s / size:.3g} to {high_s / size:.3g} {unit}"
