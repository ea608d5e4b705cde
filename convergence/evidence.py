"""Evidence: the contents of convergence.json."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from yeeflow.results.folder import EVIDENCE_FILE

DEFAULT_BUDGET_S = 600.0  # here, since listing the tools must not load the study itself
MAX_INLINE_VALUES = 256
Numbers = float | list[float]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class RunRecord(_Record):
    """One solve. `folder` is relative to the study's."""

    folder: str
    input_sha256: str
    data_sha256: str
    flow_run_id: str | None = None


class TrialRecord(RunRecord):
    """A rung or a probe: its main run, and any others that the metric needs."""

    cells_per_wavelength: float
    dl_um: float = Field(description="The widest cell.")
    metric: float | None = Field(description="The value; of a spectrum, the critical one.")
    cost_usd: float = 0.0
    value: Numbers | None
    knobs: str
    origin_shift_um: tuple[float, float, float] = Field(description="Added to spec coordinates.")
    cell_steps: int
    seconds: float
    other_runs: dict[str, RunRecord] = {}


class CostToReach(_Record):
    """The rung that would meet the tolerance."""

    dl_um: float
    seconds: float
    memory_bytes: int


class Outcome(_Record):
    """What a study found. For a spectrum, `value` and `uncertainty` run along `freqs_hz`."""

    verdict: Literal["converged", "not_converged", "inconclusive"]
    value: Numbers | None
    uncertainty: Numbers | None = Field(description="Half-width of a 95% interval.")
    unit: str | None
    freqs_hz: list[float] | None
    order: float | None
    budget: dict[str, float] = Field(
        description="The parts of the uncertainty; of a spectrum, at the critical frequency."
    )
    repairs: list[str]
    to_reach: CostToReach | None
    sentence: str
    interpretation: str


class Evidence(Outcome):
    """A spectrum's critical entry is the one whose uncertainty is largest for its tolerance."""

    format: Literal["yeeflow.evidence"] = "yeeflow.evidence"
    format_version: Literal[1] = 1

    # The keys of the wire format's convergence.json.
    converged: bool
    metric_name: str
    tol: float
    patience: int
    stop_reason: Literal["tol", "budget", "exhausted", "estimate_unavailable", "diverged"]
    finest: float | None
    drift_successive: float | None
    drift_total: float | None
    total_cost_usd: float = 0.0
    ladder: list[TrialRecord]

    probes: list[TrialRecord]
    metric: dict[str, Any]
    atol: float
    rtol: float
    critical_index: int
    settings: str
    smoothing: str | None
    spec_sha256: str = Field(description="Of the spec that was given; of a builder's first rung.")
    cell_steps: int
    seconds: float
    flow_run_id: str | None = None
    output_dir: str | None = Field(default=None, description="Set on reading; not stored.")

    def _repr_html_(self) -> str:
        from yeeflow.convergence.notebook import evidence_html

        return evidence_html(self)


def answer_of(evidence: Evidence, folder: Path, pictures: list[Path]) -> dict[str, Any]:
    """The outcome, short enough for a model to read."""
    answer = evidence.model_dump(
        mode="json", include={*Outcome.model_fields, "converged", "stop_reason"}
    )
    if isinstance(evidence.value, list) and len(evidence.value) > MAX_INLINE_VALUES:
        answer |= dict.fromkeys(("value", "uncertainty", "freqs_hz"))
        answer["interpretation"] += f" The {len(evidence.value)} values are in {EVIDENCE_FILE}."
    files = [str(path) for path in (folder / EVIDENCE_FILE, *pictures)]
    return answer | {"rungs": len(evidence.ladder), "output_dir": str(folder), "files": files}
