"""`yeeflow run SPEC -o DIR`."""

import argparse

from yeeflow.cli import DONE
from yeeflow.cli.arguments import add_spec
from yeeflow.engine.client import warm_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    parser.add_argument("-o", "--output-dir", help="the result's folder (default: under ./runs)")
    parser.add_argument(
        "--no-reuse", action="store_true", help="solve even if this spec has been solved before"
    )


def execute(args: argparse.Namespace) -> int:
    warm_up(args.device)  # the engine and the solver load while we do

    from yeeflow.agent_tools.runs import SimulationAnswer, answer_of
    from yeeflow.cli.output import print_json, progress_bar
    from yeeflow.cli.summary import print_result
    from yeeflow.engine.simulation import start_simulation
    from yeeflow.engine.waiting import finish

    with progress_bar():
        record = finish(
            start_simulation(args.spec, args.output_dir, args.device, not args.no_reuse)
        )
    answer = answer_of(SimulationAnswer, record)
    if args.json:
        print_json(answer)
    else:
        if answer.reused:
            print("Reused a finished solve of this spec (--no-reuse solves it again).")
        print_result(answer.output_dir, answer.issues or [])
    return DONE
