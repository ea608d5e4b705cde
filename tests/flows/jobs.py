"""Small jobs, and ways to watch the processes and the history that they leave."""

import itertools
import json
from pathlib import Path

from benchmarks.faults.lab import PATIENCE_S, alive, eventually, query, script
from yeeflow.agent_tools import run_status

__all__ = ["PATIENCE_S", "alive", "eventually", "query", "script"]

SLAB = Path(__file__).parents[2] / "examples/slab.json"
STAGES = ["schema check", "runnable checks", "engine validate", "estimate", "run", "summary"]

_serial = itertools.count(1)


def new_slab():
    """The example, under a label that no earlier call gave, so that nothing is reused."""
    spec = json.loads(SLAB.read_text())
    spec["structures"][0]["name"] = f"slab {next(_serial)}"
    return spec


def long_slab(n_steps=20_000_000):
    return new_slab() | {"run": {"n_steps": n_steps, "shutoff": 0}, "monitors": []}


def film_scene(name):
    """A Scene whose origin is not its Simulation's."""
    return {
        "dimensions": 1,
        "parameters": {"end": "1.25 um"},
        "band": "1.5 um",
        "objects": [{"name": name, "type": "box", "material": 2, "x": ["1 um", "end"]}],
        "sources": [{"type": "plane_wave", "direction": "+x", "polarization": "s"}],
        "monitors": [{"name": "T", "type": "flux", "axis": "x", "position": "2 um"}],
    }


def wait_until_stepping(run_id):
    def stepping():
        run = run_status(run_id)
        assert run.status == "running", run
        return run.flow_run_id and run.progress and run.progress.fraction

    eventually(stepping)
    return run_status(run_id)


def states(prefect_home, flow_run_id):
    """The flow's state, and those of its tasks by name."""
    [(flow,)] = query(prefect_home, "SELECT state_type FROM flow_run WHERE id = ?", flow_run_id)
    tasks = "SELECT name, state_type FROM task_run WHERE flow_run_id = ?"
    return flow, dict(query(prefect_home, tasks, flow_run_id))
