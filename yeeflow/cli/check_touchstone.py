"""`yeeflow check-touchstone FILE`."""

import argparse

from yeeflow.agent_tools.touchstone import check_touchstone
from yeeflow.cli import DONE, VERDICT_NO
from yeeflow.cli.output import print_fields, print_json, printable
from yeeflow.photonics.touchstone.laws import LawResult


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", help="a Touchstone file, .sNp or .ts")
    parser.add_argument(
        "--tolerance", type=float, help="the error allowed in S (default: the file's own, or 0.001)"
    )


def execute(args: argparse.Namespace) -> int:
    report = check_touchstone(args.path, args.tolerance)
    if args.json:
        print_json(report)
    else:
        print_fields({law.name: _line(law) for law in report.laws})
        print(printable(report.interpretation))
    return DONE if report.physically_admissible else VERDICT_NO


def _line(law: LawResult) -> str:
    if not law.tested:
        return f"-     {law.detail}"
    place = ", ".join(filter(None, (f"{law.worst_freq_hz:.6g} Hz", law.where)))
    return f"{'pass' if law.passed else 'FAIL'}  {law.detail} ({place})"
