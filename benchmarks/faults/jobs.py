"""A tiny run, study and sweep, as tool calls."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

EXAMPLES = Path(__file__).parents[2] / "examples"
TRANSMISSION = {"kind": "flux", "terms": {"T": 1}, "normalize": "incident"}
THICKNESS = "structures[0].geometry.size_um[2]"


@dataclass(frozen=True)
class Job:
    tool: str
    arguments: dict[str, Any]
    changes: dict[str, Any]  # to the example slab
    answer_keys: tuple[str, ...]

    def call(self, folder: Path) -> dict[str, Any]:
        """The slab is named after the folder, so that no other folder's solve is reused."""
        spec = json.loads((EXAMPLES / "slab.json").read_text(encoding="utf-8")) | self.changes
        spec["structures"][0]["name"] = str(folder)
        return {"tool": self.tool, "spec": spec, "output_dir": str(folder), **self.arguments}

    def outcome(self, answer: dict[str, Any]) -> list[Any]:
        return [answer["status"], *(answer.get(key) for key in self.answer_keys)]


JOBS = {
    "run": Job("run_simulation", {}, {"run": {"n_steps": 30_000, "shutoff": 0}}, ("monitors",)),
    "study": Job(
        "run_convergence",
        {"metric": TRANSMISSION | {"freq_hz": 2e14}, "atol": 0.02, "budget_s": 36_000},
        {},
        ("verdict", "value", "uncertainty"),
    ),
    "sweep": Job(
        "run_sweep",
        {"vary": {THICKNESS: [0.2, 0.24, 0.28, 0.32]}, "metrics": TRANSMISSION | {"freq_hz": 2e14}},
        {},
        ("failed", "table"),
    ),
}
