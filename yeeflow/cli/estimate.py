"""`yeeflow estimate SPEC`."""

import argparse

from yeeflow.agent_tools.specs import estimate
from yeeflow.cli import DONE
from yeeflow.cli.arguments import add_spec
from yeeflow.cli.output import print_fields, print_json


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
            "time": f"{cost.cpu_seconds.low:.3g} to {cost.cpu_seconds.high:.3g} s",
            "memory": f"{cost.memory_bytes / 1e6:,.0f} MB",
            "output": f"{cost.output_bytes:,} bytes",
        }
    )
    print(*cost.notes, sep="\n")
    return DONE
