"""`yeeflow smatrix SPEC -o DIR`."""

import argparse

from yeeflow.cli import DONE, VERDICT_NO
from yeeflow.cli.arguments import add_cluster, add_spec
from yeeflow.engine.client import warm_up


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_spec(parser)
    add_cluster(parser)
    parser.add_argument("-o", "--output-dir", help="the folder (default: under ./runs)")
    parser.add_argument(
        "--ports", nargs="+", metavar="PORT", help="those to drive, as in or in:TE0 (default: all)"
    )


def execute(args: argparse.Namespace) -> int:
    if args.cluster is None:
        warm_up(args.device)  # the engine and the solver load while we do

    from yeeflow.agent_tools.ports import SMatrixAnswer
    from yeeflow.agent_tools.runs import answer_of
    from yeeflow.cli.output import print_fields, print_issues, print_json, printable, progress_bar
    from yeeflow.engine.smatrix import start_smatrix
    from yeeflow.engine.waiting import finish

    request = args.spec, args.ports, args.output_dir, args.device, args.cluster
    with progress_bar():
        record = finish(start_smatrix(*request))
    answer = answer_of(SMatrixAnswer, record)
    if args.json:
        print_json(answer)
    else:
        fields = {"file": answer.touchstone_path, "wavelength": f"{answer.wavelength_um:.6g} um"}
        for entry in answer.entries or ():
            low, high = entry.db_range
            fields[f"{entry.port_in} -> {entry.port_out}"] = (
                f"{entry.db:9.3f} dB {entry.phase_rad:7.3f} rad   band: {low:.3f} to {high:.3f} dB"
            )
        print_fields(fields)
        print_issues(answer.issues or ())
        print(printable(answer.interpretation or ""))
    return DONE if answer.physically_admissible else VERDICT_NO
