"""Whole studies on seeded problems with exact answers, beside the rule of two successive changes.

python -m benchmarks.studies.campaign [--seed N] [--count 200] [--cache DIR] [--save FILE]
"""

import argparse
import json
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from benchmarks.studies.in_process import run_study, run_trial
from benchmarks.studies.problems import Problem, seeded_problem
from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.refinement.remeshing import Rung
from yeeflow.convergence.request import checked_study
from yeeflow.photonics.metrics.loading import load_metric
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.spec import load_simulation

LOOSE, TIGHT = 1e-2, 1e-3
CELL_STEPS = {"sphere": 4e9, "metal cylinder": 5e8}  # what each method may spend on one problem
USUAL_CELL_STEPS = 1e9


@dataclass(frozen=True)
class Outcome:
    """`error` and `uncertainty` are relative, at the worst frequency."""

    converged: bool
    error: float | None
    uncertainty: float | None
    covered: bool | None  # None without an error bar
    cell_steps: int


def _outcome(converged: bool, value: object, bar: object, exact: np.ndarray, work: int) -> Outcome:
    error = np.abs(np.asarray(value) - exact)
    if bar is None:
        return Outcome(converged, float((error / abs(exact)).max()), None, None, work)
    relative = (float((part / abs(exact)).max()) for part in (error, np.asarray(bar)))
    return Outcome(converged, next(relative), next(relative), bool((error <= bar).all()), work)


def by_study(problem: Problem, rtol: float, cache: Path) -> Outcome:
    dl_um = problem.cell_um(20)
    study = checked_study(problem.spec(dl_um), problem.metric, rtol=rtol)
    history, verdict = run_study(study, cache, CELL_STEPS.get(problem.family, USUAL_CELL_STEPS))
    finding, work = verdict.finding, sum(trial.cell_steps for trial in history.trials)
    converged = finding.verdict(study.tolerance) == "converged"
    return _outcome(converged, finding.value, finding.uncertainty, problem.answer(dl_um), work)


def by_rule(problem: Problem, rtol: float, cache: Path) -> Outcome:
    """From 10 cells per wavelength by ratio 1.5, with the same solver, smoothing and placement.

    Its error bar is the larger of the last two changes.
    """
    metric, ratios, work, last = load_metric(problem.metric), [], 0, 0
    growth = 1.5 ** (1 + np.count_nonzero(problem.interior_um))
    converged, drift = False, None
    for rung in range(14):
        if converged or work + growth * last > CELL_STEPS.get(problem.family, USUAL_CELL_STEPS):
            break
        dl_um = problem.cell_um(10 * 1.5**rung)
        sim = load_simulation(problem.spec(dl_um))
        try:
            trial = run_trial(metric, Knobs(), Rung(sim, (0, 0, 0)), cache)
        except YeeflowError:  # too coarse to run
            continue
        work, last = work + trial.cell_steps, trial.cell_steps
        if trial.measurement:
            ratios.append(trial.measurement.values / problem.answer(dl_um))
        if len(ratios) >= 3:
            drift = np.abs(np.diff(ratios[-3:], axis=0)).max(axis=0)
            converged = bool((drift < rtol * np.abs(ratios[-1])).all())
    if not ratios:
        return Outcome(False, None, None, None, work)
    return _outcome(converged, ratios[-1], drift, np.ones(1), work)


Row = tuple[Problem, dict[str, Outcome]]


def compare(problem: Problem, cache: Path) -> Row:
    aims = {"1%": LOOSE} | ({"0.1%": TIGHT} if problem.smooth else {})
    return problem, {
        f"{name} {aim}": method(problem, rtol, cache)
        for aim, rtol in aims.items()
        for name, method in (("study", by_study), ("rule", by_rule))
    }


def _share(flags: Sequence[bool]) -> str:
    return f"{np.mean(flags):.1%} ({sum(flags)}/{len(flags)})" if flags else "-"


def print_figures(rows: Sequence[Row]) -> None:
    print("| | study | rule |\n|---|---|---|")
    for aim, rtol in (("1%", LOOSE), ("0.1%", TIGHT)):
        table: dict[str, list[str]] = {}
        for method in ("study", "rule"):
            runs = [(p, o[f"{method} {aim}"]) for p, o in rows if f"{method} {aim}" in o]
            for name, flags in {
                "has an error bar": [o.covered is not None for _, o in runs],
                "exact answer inside it": [o.covered for _, o in runs if o.covered is not None],
                "converged, yet outside the tolerance": [
                    o.converged and (o.error or 0) > rtol for _, o in runs
                ],
                "converged, without curved metal": [
                    o.converged for p, o in runs if p.family != "metal cylinder"
                ],
            }.items():
                table.setdefault(name, []).append(_share(flags))
        for name, cells in table.items():
            print(f"| {aim}: {name} | {' | '.join(cells)} |")

    print("\n| family | 1%: inside the bar | 1%: converged | 0.1%: work, study / rule |")
    print("|---|---|---|---|")
    for family in (*sorted({problem.family for problem, _ in rows}), "all"):
        own = [outcomes for problem, outcomes in rows if family in (problem.family, "all")]
        loose = [outcomes["study 1%"] for outcomes in own]
        # A study that certified nothing counts as infinitely dear; a rule that gave up does not.
        ratios = [
            o["study 0.1%"].cell_steps / o["rule 0.1%"].cell_steps
            if o["study 0.1%"].converged
            else np.inf
            for o in own
            if "study 0.1%" in o
        ]
        inside, converged = [bool(o.covered) for o in loose], [o.converged for o in loose]
        median = f"{np.median(ratios):.2f}" if ratios else "-"
        print(f"| {family} | {_share(inside)} | {_share(converged)} | {median} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--cache", type=Path, help="keep solves here, to use them again")
    parser.add_argument("--save", type=Path, help="write each problem's outcomes as JSON lines")
    args = parser.parse_args()
    rows = []
    for index in range(args.count):
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(compare(seeded_problem(args.seed, index), args.cache or Path(scratch)))
        if args.save:
            problem, outcomes = rows[-1]
            record = {"index": index, "family": problem.family, "flaw": problem.flaw}
            with args.save.open("a" if index else "w") as file:
                print(json.dumps(record | {k: asdict(o) for k, o in outcomes.items()}), file=file)
    print_figures(rows)


if __name__ == "__main__":
    main()
