"""A study's folder: its finest rung's Result, convergence.json, and every run under rungs/."""

from __future__ import annotations

import contextlib
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from yeeflow.convergence.evidence import Evidence, RunRecord
from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.photonics.metrics.base import MAIN_RUN, Metric, unsupported
from yeeflow.photonics.metrics.fixed_angle import is_angle_run
from yeeflow.results.folder import (
    CONTROL_FOLDER,
    DATA_FILE,
    EVIDENCE_FILE,
    SIM_FILE,
    claim_folder,
    visible_names,
)
from yeeflow.results.result import Result, open_result
from yeeflow.results.reuse import solve_key
from yeeflow.results.room import writing_to
from yeeflow.results.stored import checked, file_digest, file_inside, read_json
from yeeflow.results.user_folder import publish_text
from yeeflow.schemas.canonical import canonical_text, digest
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation

if TYPE_CHECKING:
    from yeeflow.convergence.request import Study  # it loads every metric

RUNS_FOLDER = "rungs"
SUBJECT_FILE = "study.json"  # says whose runs these are, from before the first one starts
SPEC_FILE = "spec.json"


def claim_study(folder: Path, study: Study) -> None:
    """Take an empty folder, or one that holds a study of the same spec and metric."""
    subject = {"spec_sha256": study.spec_sha256, "metric": study.metric.model_dump(mode="json")}
    text = json.dumps(subject, indent=2, sort_keys=True) + "\n"
    claim_folder(folder, study=True)
    runs = folder / RUNS_FOLDER
    path = runs / SUBJECT_FILE
    if not (path.is_file() and path.read_bytes() == text.encode()):
        if runs.exists() and (not runs.is_dir() or visible_names(runs)):
            message = f"{folder} holds a study of another spec or metric; nothing was changed."
            fix = "Choose a new folder. Runs that the two studies share are not solved again."
            raise YeeflowError("output-dir-in-use", message, fix)
        with writing_to(folder):
            publish_text(path, text)
    # A Scene is stored with each of its results.
    if isinstance(study.subject, Simulation) and not (runs / SPEC_FILE).exists():
        with writing_to(folder):
            publish_text(runs / SPEC_FILE, canonical_text(study.subject))


def run_folder(folder: Path, knobs: Knobs, run: str, sim: Simulation) -> Path:
    """The digest in its name keeps apart the runs of a builder that was edited."""
    return folder / RUNS_FOLDER / f"{knobs.name}_{run}_{digest(sim)[:8]}"


def note_run(folder: Path, place: Path, device: str, flow_run_id: str | None) -> RunRecord:
    """Record a finished run, so that a later study in this folder can take it up."""
    record = RunRecord(
        folder=place.relative_to(folder).as_posix(),
        input_sha256=file_digest(place / SIM_FILE),
        data_sha256=file_digest(place / DATA_FILE),
        flow_run_id=flow_run_id,
    )
    publish_text(_note_path(place, device), record.model_dump_json())
    return record


def earlier_runs(folder: Path, study: Study, device: str) -> dict[Knobs, dict[str, RunRecord]]:
    """The unchanged runs of this study that the folder holds already."""
    names = {path.name.split("_")[0] for path in (folder / RUNS_FOLDER).iterdir()}
    found = {}
    for knobs in filter(None, map(Knobs.from_name, sorted(names))):
        with contextlib.suppress(OSError, ValidationError, YeeflowError):
            records = {
                run: RunRecord.model_validate_json(
                    _note_path(run_folder(folder, knobs, run, sim), device).read_bytes()
                )
                for run, sim in study.metric.runs_of(study.ladder(knobs).laid_out).items()
            }
            whole = (open_result(folder / record.folder) for record in records.values())
            if all(whole) and not any(_changed_file(folder, r.folder, r) for r in records.values()):
                found[knobs] = records
    return found


def _note_path(place: Path, device: str) -> Path:
    """Another device or release of the solver must solve the run again."""
    return place / CONTROL_FOLDER / f"rung-{solve_key('', device)[:16]}.json"


def write_evidence(folder: Path, evidence: Evidence) -> None:
    text = evidence.model_dump_json(indent=2, exclude={"output_dir"})
    publish_text(folder / EVIDENCE_FILE, text + "\n")


def read_evidence(folder: Path) -> Evidence:
    return _evidence(folder, read_json(folder, EVIDENCE_FILE))


def evidence_in(folder: Path) -> Evidence | None:
    """None if the folder has no convergence.json, or one that another program wrote."""
    if not (folder / EVIDENCE_FILE).exists():
        return None
    document = read_json(folder, EVIDENCE_FILE)
    ours = isinstance(document, dict) and "format_version" in document
    return _evidence(folder, document) if ours or (folder / RUNS_FOLDER).exists() else None


def _evidence(folder: Path, document: Any) -> Evidence:
    evidence = checked(Evidence, document, folder, EVIDENCE_FILE)
    return evidence.model_copy(update={"output_dir": str(folder)})


def binding_problems(folder: Path, evidence: Evidence) -> list[str]:
    """Why the evidence is not about the files that lie beside it; empty if it is."""
    folder, problems = folder.resolve(), []
    if evidence.ladder and (name := _changed_file(folder, ".", evidence.ladder[-1])):
        problems.append(
            f"The evidence belongs to another scene: the folder's {name} is not its finest rung's."
        )
    for trial in (*evidence.ladder, *evidence.probes):
        for run in (trial, *trial.other_runs.values()):
            if name := _changed_file(folder, run.folder, run):
                problems.append(f"{run.folder[:100]}/{name} has changed or is missing.")
    return problems


def finest_results(folder: Path, metric: Metric) -> dict[str, Result] | None:
    """All the runs of the finest rung, if the folder is a study of this metric that took several.

    Raises for another metric if the folder's own run has only one frequency of a fixed angle.
    """
    folder = folder.resolve()
    if (evidence := evidence_in(folder)) is None:
        return None
    others = evidence.ladder[-1].other_runs if evidence.ladder else {}
    if not others or _changed_file(folder, ".", evidence.ladder[-1]):
        return None
    if evidence.metric == metric.model_dump(mode="json") and not any(
        _changed_file(folder, run.folder, run) for run in others.values()
    ):
        places = {MAIN_RUN: folder} | {name: folder / run.folder for name, run in others.items()}
        return {name: open_result(place) for name, place in places.items()}
    if any(map(is_angle_run, others)):
        raise unsupported(
            f"{folder} is a study at a fixed angle, so its own run has only the first frequency. "
            "The others serve only the study's metric, and only while rungs/ is unchanged.",
            "Pass the spec to run_convergence with this metric, or measure a plain run of it.",
            "result_dir",
        )
    return None


def _changed_file(folder: Path, place: str, run: RunRecord) -> str | None:
    for name, sha256 in ((SIM_FILE, run.input_sha256), (DATA_FILE, run.data_sha256)):
        try:
            if file_digest(file_inside(folder, f"{place}/{name}")) != sha256:
                return name
        except (OSError, ValueError):
            return name
    return None
