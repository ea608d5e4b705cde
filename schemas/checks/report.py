"""Runs the validation stages in order and joins their issues."""

from collections.abc import Callable, Sequence
from typing import Any, Literal

from pydantic import BaseModel

from yeeflow.schemas.canonical import canonical_text, execution_text, text_digest
from yeeflow.schemas.checks import stages as checks
from yeeflow.schemas.cost import memory_bytes
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.issues import Counts, Issue, YeeflowError, errors_in
from yeeflow.schemas.spec import Spec, construct, parse
from yeeflow.schemas.wire import SCHEMA_VERSION, Simulation

STAGES = ("parse", "construct", "preflight", "runnable", "device", "advisories", "engine")
Outcome = Literal["pass", "fail", "skipped", "unavailable"]
Check = Callable[[Simulation], list[Issue]]


class EngineReport(BaseModel):
    """What the engine stage found, and the grid that it would solve."""

    ran: bool = False
    solver: str | None = None
    result: dict[str, Any] | None = None


class ValidationReport(BaseModel):
    """`ok` means that no issue is an error; `authoritative`, that the engine stage ran too."""

    contract: str = "photonhub.validation/1"
    ok: bool
    authoritative: bool
    device: str
    schema_version: str
    input_sha256: str | None = None
    input_sha256_basis: Literal["canonical", "local-execution"] | None = None
    stages: dict[str, Outcome]
    issues: list[Issue]
    counts: Counts
    engine: EngineReport = EngineReport()
    interpretation: str


def validate(
    spec: Spec, device: str = "cpu", engine: Check | None = None, earlier: Sequence[Issue] = ()
) -> ValidationReport:
    """Check a spec. `engine` is the engine stage, `yeeflow.raster.checks.engine_issues`, and
    `earlier` holds what laying out a Scene found.
    """
    if bad_device := checks.device_issues(device):
        return report_of(device, {}, bad_device)
    found: dict[str, list[Issue]] = {}
    try:
        document = parse(spec)
        found["parse"] = []
        sim = construct(document)
    except YeeflowError as error:
        return report_of(device, found | {STAGES[len(found)]: list(error.issues)}, [])
    found["construct"] = [*earlier, *checks.construction_issues(sim)]
    found["preflight"] = checks.preflight_issues(sim)
    found["runnable"] = checks.runnable_issues(sim)
    found["device"] = []
    if sim.sources:
        found["advisories"] = checks.advisory_issues(sim)
    if engine:
        found["engine"] = engine(sim)
    report = report_of(device, found, [])
    executed = engine is not None or device != "cpu"
    report.schema_version = sim.schema_version[:200]
    report.input_sha256 = text_digest(execution_text(sim) if executed else canonical_text(sim))
    report.input_sha256_basis = "local-execution" if executed else "canonical"
    if engine:
        result = engine_result(sim, found["engine"])
        report.engine = EngineReport(ran=True, solver="yeeflow", result=result)
    return report


def engine_result(sim: Simulation, issues: list[Issue]) -> dict[str, Any]:
    grid, errors = Grid.of(sim), errors_in(issues)
    return {
        "ok": not errors,
        "schema_version": sim.schema_version[:200],
        "grid": list(grid.shape),
        "dt_s": grid.dt_s,
        "n_steps": grid.n_steps,
        "est_bytes": None if errors else memory_bytes(sim, grid),
        "errors": [error.message for error in errors],
    }


def _outcome(issues: list[Issue] | None) -> Outcome:
    if issues is None:
        return "skipped"
    if any(found.id == "advisory-skipped" for found in issues):
        return "unavailable"
    return "fail" if errors_in(issues) else "pass"


def report_of(
    device: str, found: dict[str, list[Issue]], unstaged: list[Issue]
) -> ValidationReport:
    issues = unstaged + [each for stage in found.values() for each in stage]
    counts = Counts.of(issues)
    if counts.error:
        interpretation = "The spec will not run. Apply the fix of each error and validate again."
    else:
        interpretation = (
            "The spec is ready to run."
            if "engine" in found
            else "No errors, but the engine stage was skipped."
        ) + " Read the warnings first: they can spoil the answer." * bool(counts.warning)
    return ValidationReport(
        ok=not counts.error,
        authoritative="engine" in found,
        device=str(device)[:80],
        schema_version=SCHEMA_VERSION,
        stages={stage: _outcome(found.get(stage)) for stage in STAGES},
        issues=issues,
        counts=counts,
        interpretation=interpretation,
    )
