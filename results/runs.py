"""The status of runs. It lives in files, so any process can watch or cancel any run.

`<output_dir>/.yeeflow/` holds `lock`, `<run_id>.json` and, on request, `<run_id>.cancel`. The
process that owns a run holds the lock, so a run marked running whose lock is free was interrupted.
The user's index only maps run ids to folders.
"""

import contextlib
import re
import secrets
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, ConfigDict

from yeeflow.results.folder import CONTROL_FOLDER
from yeeflow.results.room import full_disk
from yeeflow.results.user_folder import publish_text, user_folder
from yeeflow.schemas.issues import Issue, YeeflowError, issue

RUN_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{8}")
# Watchers take the lock for an instant to see whether its owner lives.
LOCK_PATIENCE_S = 0.25

Status = Literal["running", "completed", "failed", "cancelled", "interrupted"]


class Progress(BaseModel):
    message: str
    fraction: float | None = None


class RunRecord(BaseModel):
    model_config = ConfigDict(frozen=True)

    run_id: str
    flow: str
    output_dir: str
    request_sha256: str | None
    started_at: datetime
    status: Status = "running"
    flow_run_id: str | None = None
    progress: Progress | None = None
    error: Issue | None = None
    issues: tuple[Issue, ...] = ()
    answer: dict[str, Any] = {}


class FolderBusy(YeeflowError):
    """Another run owns the folder."""

    def __init__(self, folder: Path) -> None:
        self.owner = next(_running_in(folder), None)
        name = f"Run {self.owner.run_id}" if self.owner else "Another run"
        super().__init__("folder-busy", f"{name} is writing to {folder}.", path="output_dir")


class OwnedRun:
    """A run of this process. It holds its folder's lock from creation until `finish`.

    Only a `listed` run can be found by its id; the rungs of a study are not.
    """

    def __init__(
        self, folder: Path, flow: str, request_sha256: str | None = None, *, listed: bool
    ) -> None:
        self.folder = folder
        self._lock = _lock(folder)
        now = datetime.now(UTC)
        self.record = RunRecord(
            run_id=f"{now:%Y%m%d-%H%M%S}-{now.microsecond:05x}{secrets.randbelow(4096):03x}",
            flow=flow,
            output_dir=str(folder),
            request_sha256=request_sha256,
            started_at=now,
        )
        try:
            self._lock.acquire(timeout=LOCK_PATIENCE_S)
            for abandoned in _running_in(folder):
                _store(_interrupted(abandoned))
            if listed:
                publish_text(user_folder("runs", self.record.run_id), str(folder))
            _store(self.record)
        except Timeout:
            raise FolderBusy(folder) from None
        except OSError as error:
            self._lock.release()
            message = f"Cannot write to {error.filename or folder}: {error.strerror}."
            refusal = YeeflowError("invalid-argument", message, path="output_dir")
            raise full_disk(error, folder, user_folder()) or refusal from None

    def update(self, **changes: Any) -> None:
        self.record = self.record.model_copy(update=changes)
        with contextlib.suppress(OSError):  # `_interrupted` tells of a full disk
            _store(self.record)

    def finish(self, status: Status, **changes: Any) -> None:
        try:
            self.update(status=status, progress=None, **changes)
        finally:
            self._lock.release()

    def fail(self, error: YeeflowError) -> None:
        status: Status = "interrupted" if error.issue.id == "run-interrupted" else "failed"
        self.finish(status, error=error.issue, issues=tuple(error.issues))

    def cancel_requested(self) -> bool:
        return _file(self.record, "cancel").exists()


def read_run(run_id: str) -> RunRecord:
    try:
        if not RUN_ID.fullmatch(run_id):
            raise ValueError(run_id)
        folder = Path(user_folder("runs", run_id).read_text(encoding="utf-8"))
        path = folder / CONTROL_FOLDER / f"{run_id}.json"
        record = _load(path)
        if record.status == "running":
            with contextlib.suppress(Timeout), _lock(folder).acquire(blocking=False):
                record = _load(path)  # it may have ended since the first look
                return _interrupted(record) if record.status == "running" else record
    except (OSError, ValueError):
        message = f"No run has the id {run_id[:80]!r}, or its folder has been moved or deleted."
        raise YeeflowError("unknown-run", message, path="run_id") from None
    return record


def recent_runs() -> Iterator[RunRecord]:
    """The user's runs whose folders still exist, newest first."""
    for entry in sorted(user_folder("runs").glob("*"), reverse=True):
        with contextlib.suppress(YeeflowError):
            yield read_run(entry.name)


def request_cancel(run_id: str) -> None:
    record = read_run(run_id)
    if record.status == "running":
        _file(record, "cancel").touch()


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / CONTROL_FOLDER / "lock", thread_local=False)


def _file(record: RunRecord, ending: str) -> Path:
    return Path(record.output_dir, CONTROL_FOLDER, f"{record.run_id}.{ending}")


def _load(path: Path) -> RunRecord:
    record = RunRecord.model_validate_json(path.read_bytes())
    # Its place, not its text, says whose record this is: folders get copied.
    return record.model_copy(update={"output_dir": str(path.parents[1]), "run_id": path.stem})


def _store(record: RunRecord) -> None:
    publish_text(_file(record, "json"), record.model_dump_json())


def _running_in(folder: Path) -> Iterator[RunRecord]:
    for path in sorted((folder / CONTROL_FOLDER).glob("[0-9]*.json"), reverse=True):
        with contextlib.suppress(OSError, ValueError):
            if (record := _load(path)).status == "running":
                yield record


def _interrupted(record: RunRecord) -> RunRecord:
    error = issue("run-interrupted", "The process that owned the run ended before the run did.")
    if no_space := full_disk(None, Path(record.output_dir)):  # to say how it ended
        error = no_space.issue
    return record.model_copy(update={"status": "interrupted", "progress": None, "error": error})
