"""The example Scenes' jobs, each from a cold command line to its answer.

python -m benchmarks.speed.example_jobs
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.devices.jobs import EXAMPLES, JOBS

DEVICES = ("straight_guide", "splitter", "coupler", "ring", "grating_coupler")
VERDICT_OF_NO = 3


def commands(scratch):
    yield "strip_modes", "modes", []
    for name in DEVICES:
        yield name, "smatrix", ["-o", scratch / name]
    for job in JOBS.values():
        metric = EXAMPLES / "metrics" / f"{job.metric_name}.json"
        limits = ["--atol", str(job.atol), "--rtol", str(job.rtol), "--budget-s", "40"]
        yield job.scene_name, "converge", ["--metric", metric, *limits, "-o", scratch / metric.stem]


def main():
    print("| Example | Command | Seconds |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        homes = {"PREFECT_HOME": f"{scratch}/prefect", "YEEFLOW_HOME": f"{scratch}/yeeflow"}
        for name, verb, options in commands(Path(scratch)):
            command = [Path(sys.executable).with_name("yeeflow"), verb, EXAMPLES / f"{name}.json"]
            began = time.perf_counter()
            done = subprocess.run(
                [*command, *options], capture_output=True, text=True, env=os.environ | homes
            )
            seconds = time.perf_counter() - began
            if done.returncode not in (0, VERDICT_OF_NO):
                sys.exit(done.stderr)
            metric = f", {options[1].stem}" if verb == "converge" else ""
            short = " (short of its tolerance)" if done.returncode else ""
            print(f"| `{name}` | `{verb}`{metric} | {seconds:.0f}{short} |", flush=True)


main()
