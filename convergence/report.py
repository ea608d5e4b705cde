"""What a folder's convergence.json says, whoever wrote it, and whether it fits the folder."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from yeeflow.convergence.evidence import CostToReach, Numbers, answer_of
from yeeflow.convergence.study_folder import binding_problems, evidence_in
from yeeflow.photonics.metrics.base import Metric
from yeeflow.results.folder import EVIDENCE_FILE
from yeeflow.results.result import Result
from yeeflow.results.stored import read_json
from yeeflow.schemas.issues import Issue, YeeflowError

NO_EVIDENCE = (
    "No convergence study stands behind this, so its error is unknown. "
    "run_convergence gives a number with an error bar."
)


class _WireRung(BaseModel):
    cells_per_wavelength: float | None = None
    dl_um: float | None = None
    metric: float | None = None
    cost_usd: float | None = None


class _WireReport(BaseModel):
    """The wire format's convergence.json."""

    converged: bool
    metric_name: str
    tol: float
    patience: int
    stop_reason: str
    finest: float | None = None
    drift_successive: float | None = None
    drift_total: float | None = None
    total_cost_usd: float | None = None
    ladder: list[_WireRung]


class StudyKeys(BaseModel):
    """What a tool says of a study, once there is one."""

    converged: bool | None = None
    stop_reason: str | None = None
    verdict: str | None = None
    value: Numbers | None = None
    uncertainty: Numbers | None = None
    unit: str | None = None
    freqs_hz: list[float] | None = None
    order: float | None = None
    budget: dict[str, float] | None = None
    repairs: list[str] | None = None
    to_reach: CostToReach | None = None
    sentence: str | None = None
    interpretation: str | None = None


class ConvergenceReport(StudyKeys):
    contract: Literal["photonhub.convergence_report/1"] = "photonhub.convergence_report/1"
    found: bool
    path: str | None = None
    relation: Literal["same-directory"] | None = None
    format: Literal["photonhub.convergence_report", "unrecognized"] | None = None
    metric_name: str | None = None
    tol: float | None = None
    patience: int | None = None
    finest: float | None = None
    drift_successive: float | None = None
    drift_total: float | None = None
    total_cost_usd: float | None = None
    ladder: list[dict[str, float | None]] | None = None
    keys: list[str] | None = None
    message: str | None = None

    bound: bool | None = None  # whether the evidence is about the files that lie beside it
    problems: list[str] | None = None
    issue: Issue | None = None  # `result-unreadable`, for a file that is not JSON


def report_on(folder: Path, spec_sha256: str | None = None) -> ConvergenceReport:
    path = folder / EVIDENCE_FILE
    if not path.is_file():
        return ConvergenceReport(found=False, message=NO_EVIDENCE)
    keys: dict[str, Any] = {"found": True, "path": str(path), "relation": "same-directory"}
    try:
        document = read_json(folder, EVIDENCE_FILE)
    except YeeflowError as error:  # the wire format answers this with a message
        keys |= {"message": f"{error.issue.id}: {error.issue.message}", "issue": error.issue}
        return ConvergenceReport(**keys, format="unrecognized", keys=[])
    evidence = evidence_in(folder)
    try:
        keys |= _WireReport.model_validate(document).model_dump()
    except ValidationError:
        names = sorted(document)[:200] if isinstance(document, dict) else None
        return ConvergenceReport(**keys, format="unrecognized", keys=names)
    keys["format"] = "photonhub.convergence_report"
    if evidence is None:
        words = "The verdict rests on successive changes: it has no error bar, nor a tie to a spec."
        return ConvergenceReport(**keys, interpretation=words)

    problems = binding_problems(folder, evidence)
    if spec_sha256 not in (None, evidence.spec_sha256):
        problems.insert(0, "The evidence belongs to another scene than the spec that was given.")
    if not problems:
        return ConvergenceReport.model_validate(
            answer_of(evidence, folder, []) | keys | {"bound": True}
        )
    words = f"Do not rely on this evidence. {problems[0]}"
    keys |= {"converged": False, "verdict": "inconclusive", "message": words}
    return ConvergenceReport(**keys, bound=False, problems=problems[:10], interpretation=words)


def evidence_for(result: Result, metric: Metric) -> tuple[bool, str]:
    """Whether a study gives this metric of this result an error bar, and a sentence on it."""
    if evidence := evidence_in(result.folder):
        same = (
            evidence.metric == metric.model_dump(mode="json")
            and evidence.metric["kind"] != "function"
        )
        if same and not binding_problems(result.folder, evidence):
            verdict = evidence.verdict.replace("_", " ")
            words = f"This is the finest rung's value. Its study is {verdict}: {evidence.sentence}"
            return evidence.uncertainty is not None, words
    cut_short = metric.needs_decay and result.manifest["run"].get("rang_down") is False
    return False, "The run ended before the fields rang down. " * cut_short + NO_EVIDENCE
