"""A result at a glance, and how far it can be trusted."""

from typing import Any, Literal

from pydantic import BaseModel

from yeeflow.results.answers import fitted
from yeeflow.results.description import Kind, kind_of
from yeeflow.results.findings import result_issues
from yeeflow.results.folder import EVIDENCE_FILE
from yeeflow.results.result import GeometryStatus, Result
from yeeflow.schemas.issues import Counts, Issue


class MonitorSummary(BaseModel):
    name: str
    type: str
    kind: Kind
    shape: list[int]
    components: list[str] | None
    n_freqs: int | None
    axis: str | None


class EvidenceFile(BaseModel):
    found: bool
    path: str | None


class ResultSummary(BaseModel):
    """If this would be large, lists are cut short and `files` names the whole as JSON."""

    contract: str = "photonhub.result_summary/1"
    output_dir: str
    input_sha256: str | None
    input_sha256_source: Literal["manifest", "sim.json"] | None
    geometry_status: GeometryStatus
    manifest_version: str
    schema_version: str | None
    solver: dict[str, Any]
    device: dict[str, Any]
    run: dict[str, Any]
    grid: dict[str, Any]
    monitors: list[MonitorSummary]
    issues: list[Issue]
    counts: Counts
    convergence: EvidenceFile
    interpretation: str
    files: list[str] = []


def summarise(result: Result, data_checks: bool = True) -> ResultSummary:
    issues, spec = result_issues(result, data_checks), result.stored_spec
    evidence = result.folder / EVIDENCE_FILE
    found, recorded = evidence.is_file(), result.recorded_sha256

    def provenance(**keys: str) -> dict[str, Any]:
        return {name: result.contents.provenance.get(key) for name, key in keys.items()}

    summary = ResultSummary(
        output_dir=str(result.folder),
        input_sha256=recorded or spec.sha256,
        input_sha256_source="manifest" if recorded else "sim.json" if spec.sha256 else None,
        geometry_status=spec.status,
        manifest_version=result.contents.manifest_version,
        schema_version=result.contents.schema_version,
        solver=provenance(
            version="solver_version", git_sha="git_sha", runtime_version="runtime_version"
        ),
        device=provenance(
            backend="backend", name="device_name", vendor="device_vendor", arch="device_arch"
        ),
        run=result.manifest["run"],
        grid=result.manifest["grid"],
        monitors=[
            MonitorSummary(
                name=entry.name,
                type=entry.type,
                kind=kind_of(entry),
                shape=list(entry.shape),
                components=list(entry.components) or None,
                n_freqs=len(entry.freqs_hz) or None,
                axis=entry.axis,
            )
            for entry in result.entries.values()
        ],
        issues=issues,
        counts=Counts.of(issues),
        convergence=EvidenceFile(found=found, path=str(evidence) if found else None),
        interpretation=_interpretation(Counts.of(issues), spec.status, found),
    )
    fitted(summary, "monitors", "issues")
    return summary


def _interpretation(counts: Counts, status: GeometryStatus, has_evidence: bool) -> str:
    if counts.error:
        return "This result has errors: do not use its numbers. Apply the fixes and run again."
    sentences = ["The run finished."]
    if counts.warning:
        sentences.append("Its warnings can spoil the numbers, so read them first.")
    if status not in ("matched", "unverified"):
        sentences.append(f"What was solved is unknown: the state of sim.json is {status}.")
    sentences.append(
        "Only its study's metric has convergence evidence: convergence_report has the verdict."
        if has_evidence
        else "Its numbers come from one mesh, with no convergence evidence behind them, so their "
        "error is unknown; run_convergence gives an error bar."
    )
    return " ".join(sentences)
