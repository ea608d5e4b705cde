"""The acceptance cases in cases/: each has an exact answer, and Meep's error on the same mesh.

`python -m tests.physics.acceptance DEVICE` prints the errors.
"""

import json
import sys
from functools import cache
from pathlib import Path

import numpy as np

from tests.physics.scenes import run
from yeeflow.results.harmonic_inversion import find_modes

FOLDER = Path(__file__).parent / "cases"
CASES = json.loads((FOLDER / "cases.json").read_bytes())


@cache
def solved(file, device):
    return run(FOLDER / file, device)


def measure(name, device):
    case = CASES[name]
    how, recording = case["measure"], solved(case["spec"], device)
    if how["kind"] == "resonance":
        trace = recording.monitors[how["monitor"]]
        times_s = trace.steps * recording.run["dt_s"]
        late = times_s > how["after_s"]
        modes = [
            find_modes(times_s[late], trace.values[late, 0], f, 0.02 * f)[0] for f in how["near_hz"]
        ]
        return np.array([getattr(mode, how["quantity"]) for mode in modes])
    per = how["per"] or {"values": 1}
    divisor = (
        per["values"] if "values" in per else _watts(solved(per["spec"], device), per["terms"])
    )
    return _watts(recording, how["terms"]) / np.array(divisor)


def worst_error(name, values):
    exact = np.array(CASES[name]["exact"])
    return np.abs((values - exact) / (exact if "rel" in CASES[name]["tolerance"] else 1)).max()


def _watts(recording, terms):
    return sum(weight * recording.monitors[name].watts for name, weight in terms.items())


if __name__ == "__main__":
    for name, case in CASES.items():
        error = worst_error(name, measure(name, sys.argv[1]))
        print(f"| `{name}` | {error:.2e} | {case['meep_error']:.2e} |", flush=True)
