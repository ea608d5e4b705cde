"""`yeeflow converge SPEC --metric METRIC`, and `yeeflow converge --verify DIR`."""

import argparse
from typing import TYPE_CHECKING

from yeeflow.cli import DONE, VERDICT_NO
from yeeflow.cli.arguments import add_cluster, add_device, file_or_text
from yeeflow.engine.client import warm_up

if TYPE_CHECKING:
    from yeeflow.convergence.evidence import Evidence


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("spec", nargs="?", type=file_or_text, help="a spec file, or JSON text")
    parser.add_argument("-m", "--metric", type=file_or_text, help="a metric file, or JSON text")
    parser.add_argument("--atol", type=float, help="tolerance in the metric's unit")
    parser.add_argument("--rtol", type=float, help="relative tolerance (with neither: 0.01)")
    parser.add_argument("--budget-s", type=float, help="wall time to spend (default: 600)")
    parser.add_argument("-o", "--output-dir", help="the study's folder (default: under ./runs)")
    add_device(parser)
    add_cluster(parser)
    parser.add_argument("--verify", metavar="DIR", help="derive a study again from its stored runs")


def execute(args: argparse.Namespace) -> int:
    from yeeflow.schemas.issues import YeeflowError

    if args.verify and not (args.spec or args.metric):
        return _verify(args.verify, args.json)
    if args.verify or not (args.spec and args.metric):
        message = "Give a spec and --metric, or --verify alone."
        raise YeeflowError("invalid-argument", message, "See `yeeflow converge --help`.")
    if args.cluster is None:
        warm_up(args.device)  # the engine and the solver load while we do
    return _study(args)


def _study(args: argparse.Namespace) -> int:
    from pathlib import Path

    from yeeflow.agent_tools.evidence import StudyAnswer
    from yeeflow.agent_tools.runs import answer_of
    from yeeflow.cli.output import print_json, progress_bar
    from yeeflow.convergence.evidence import DEFAULT_BUDGET_S
    from yeeflow.convergence.study_folder import read_evidence
    from yeeflow.engine.study import start_study
    from yeeflow.engine.waiting import finish

    budget_s = DEFAULT_BUDGET_S if args.budget_s is None else args.budget_s
    request = args.spec, args.metric, args.atol, args.rtol, budget_s, args.output_dir, args.device
    with progress_bar():
        record = finish(start_study(*request, cluster=args.cluster))
    evidence = read_evidence(Path(record.output_dir))
    if args.json:
        numbers = evidence.model_dump(include={"value", "uncertainty", "freqs_hz"})
        print_json(answer_of(StudyAnswer, record).model_copy(update=numbers))
    else:
        _print_evidence(evidence)
    return DONE if evidence.converged else VERDICT_NO


def _print_evidence(evidence: "Evidence") -> None:
    from yeeflow.cli.output import print_fields, printable
    from yeeflow.convergence.wording import with_error

    fields = {"folder": evidence.output_dir, "verdict": evidence.verdict}
    fields |= {f"{r.dl_um * 1e3:.4g} nm": f"{r.metric:.8g}" for r in evidence.ladder}
    fields |= {f"error from {part}": f"{size:.2g}" for part, size in evidence.budget.items()}
    if isinstance(evidence.value, list) and evidence.freqs_hz:
        bars = evidence.uncertainty if isinstance(evidence.uncertainty, list) else None
        for i, freq_hz in enumerate(evidence.freqs_hz):
            fields[f"{freq_hz / 1e12:.9g} THz"] = with_error(
                evidence.value[i], bars[i] if bars else None
            )
    print_fields(fields)
    for line in (*evidence.repairs, evidence.sentence, evidence.interpretation):
        print(printable(line))


def _verify(folder: str, as_json: bool) -> int:
    from yeeflow.cli.output import print_json, printable
    from yeeflow.convergence.verification import verify

    checked = verify(folder)
    if as_json:
        print_json(checked)
    else:
        print(*map(printable, (checked.interpretation, *checked.problems[1:])), sep="\n")
    return DONE if checked.verified else VERDICT_NO
