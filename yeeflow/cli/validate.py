"""`yeeflow validate SPEC`."""

import argparse

from yeeflow.agent_tools.specs import validate_spec
from yeeflow.cli import BAD_INPUT, DONE
from yeeflow.cli.arguments import add_spec
from yeeflow.cli.output import print_issues, print_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    parser.add_argument("--no-engine", action="store_true", help="skip the engine stage")


def execute(args: argparse.Namespace) -> int:
    report = validate_spec(args.spec, device=args.device, engine=not args.no_engine)
    if args.json:
        print_json(report)
    else:
        print_issues(report.issues)
        print(report.interpretation)
    return DONE if report.ok else BAD_INPUT
