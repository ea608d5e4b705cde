"""`python -m benchmarks.faults.checkpoints [SECONDS]`: the share of a solve that checkpoints take.

It steps 8 million cells, with the default interval and with one so short that only the rule on
the share spaces the checkpoints. They are written to the system's folder for temporary files.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.faults.jobs import EXAMPLES
from yeeflow.schemas.canonical import for_execution
from yeeflow.schemas.spec import load_simulation
from yeeflow.solver.checkpoint import Checkpoint
from yeeflow.solver.solve import Stopped, solve


class Timed(Checkpoint):
    spent_s, saves = 0.0, 0

    def save_if_due(self, *state: Any) -> None:
        began, due_at = time.perf_counter(), self._due_at
        super().save_if_due(*state)
        self.spent_s += time.perf_counter() - began
        self.saves += self._due_at != due_at


def measure(seconds: float, interval_s: str) -> None:
    os.environ["YEEFLOW_CHECKPOINT_S"] = interval_s
    spec = json.loads((EXAMPLES / "slab.json").read_text(encoding="utf-8"))
    spec |= {"size_um": [2, 2, 2], "run": {"n_steps": 10**6, "shutoff": 0}}
    with tempfile.TemporaryDirectory() as folder:
        checkpoint, began = Timed(path := Path(folder, "checkpoint.h5"), "key"), time.monotonic()
        sim = for_execution(load_simulation(spec))
        try:
            solve(sim, "cpu", None, lambda: time.monotonic() - began > seconds, checkpoint)
        except Stopped:
            share = checkpoint.spent_s / (time.monotonic() - began)
            saved = f"{checkpoint.saves} of {path.stat().st_size / 1e6:.0f} MB"
            print(f"interval {interval_s} s: {saved}, {share:.2%} of the solve", flush=True)


if __name__ == "__main__":
    for interval_s in ("60", "0.001"):
        measure(float(sys.argv[1]) if sys.argv[1:] else 300, interval_s)
