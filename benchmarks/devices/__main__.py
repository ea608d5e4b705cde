"""Studies of the example cavities, scatterers and cells, against independent answers.

    python -m benchmarks.devices [--cell-steps N] [--cache DIR] [JOB ...]

Each row shows the value whose error is largest beside its bar.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.devices.jobs import JOBS
from benchmarks.studies.in_process import run_study
from yeeflow.convergence.request import checked_study


def row(name, cache, cell_steps, verbose):
    job = JOBS[name]
    study = checked_study(job.scene, job.metric, job.atol, job.rtol)

    def watch(step, trial):
        print(
            step.knobs.name,
            f"{trial.cell_steps:.2g}",
            trial.failure or np.array(trial.measurement.values)[:5],
        )

    began = time.process_time()
    _, verdict = run_study(study, cache, cell_steps, watch if verbose else None)
    seconds, finding, answer = time.process_time() - began, verdict.finding, job.exact()
    error, bar = np.abs(finding.value - answer), finding.uncertainty
    at = int(np.argmax(error if bar is None else error / (bar + 1e-300)))
    held = "no bar" if bar is None else f"{np.sum(error <= bar)} of {len(bar)}"
    value = f"{finding.value[at]:.6g}" + ("" if bar is None else f" ± {bar[at]:.2g}")
    if verbose:
        print(finding.value, answer, finding.parts, finding.reason, verdict.why)
    cells = (
        name,
        finding.verdict(study.tolerance),
        value,
        f"{answer[at]:.6g}",
        held,
        f"{seconds:.0f}",
    )
    return f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=list(JOBS))
    parser.add_argument("--cell-steps", type=float, default=2e10, help="The budget of each study.")
    parser.add_argument("--cache", type=Path, help="Keeps solves, which then take no time.")
    parser.add_argument("--verbose", action="store_true")
    args = parser.parse_args()
    print(
        "| Job | Verdict | Study | Independent | Bars that hold | CPU seconds |\n"
        + "|---" * 6
        + "|"
    )
    for name in args.jobs:
        with tempfile.TemporaryDirectory() as fresh:
            print(row(name, args.cache or Path(fresh), args.cell_steps, args.verbose), flush=True)


if __name__ == "__main__":
    main()
