"""The files of a result folder: who may write there, and how they appear all or not at all."""

import contextlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from yeeflow.results.room import full_disk, writing_to
from yeeflow.results.user_folder import DRAFTS
from yeeflow.schemas.issues import YeeflowError

SIM_FILE = "sim.json"
DATA_FILE = "data.h5"
MANIFEST_FILE = "manifest.json"
SCENE_FILE = "scene.json"
EVIDENCE_FILE = "convergence.json"
CONTROL_FOLDER = ".yeeflow"  # everything of ours that is not a result

_IGNORED = {CONTROL_FOLDER, ".DS_Store", "Thumbs.db", "desktop.ini"}
_RESULT_FILES = {SIM_FILE, DATA_FILE, MANIFEST_FILE, SCENE_FILE}
_CLIENT_FILES = {"client.json", "solver-events.jsonl"}  # PhotonHub puts these beside its sim.json
_STUDY_FILES = ("rungs", EVIDENCE_FILE, "convergence*.png", "convergence*.svg")
_PUBLISHING = "publishing"  # present while a result's files are being moved into place


def claim_folder(
    folder: str | os.PathLike[str],
    sim_text: str | None = None,
    *,
    study: bool = False,
    log_file: Path | None = None,
) -> Path:
    """Create the folder, or raise `output-dir-in-use` and leave it untouched.

    It may hold the result of `sim_text`, whole or in part, or what an interrupted write left. With
    `study`, it may hold an earlier study; the caller checks that it is the same one. The run's
    own `log_file` may be in it.
    """
    folder = Path(folder)
    try:
        other_work = _other_work(folder, sim_text, study, log_file) if folder.is_dir() else None
        if other_work is None:
            folder.mkdir(parents=True, exist_ok=True)
            return folder
    except (OSError, ValueError) as error:
        message = f"Cannot use {folder} as the output folder: {error}."
        refusal = YeeflowError("invalid-argument", message, "Choose another folder.")
        raise (
            full_disk(error, folder) if isinstance(error, OSError) else None
        ) or refusal from None
    raise YeeflowError("output-dir-in-use", f"{folder} holds {other_work}; nothing was changed.")


def visible_names(folder: Path) -> set[str]:
    """What the folder holds, but for our own bookkeeping and that of file managers."""
    return {entry.name for entry in folder.iterdir() if not entry.match(DRAFTS)} - _IGNORED


def _other_work(
    folder: Path, sim_text: str | None, study: bool, log_file: Path | None
) -> str | None:
    names = visible_names(folder)
    if log_file and log_file.parent.resolve() == folder.resolve():
        names.discard(log_file.name)
    of_study = {name for name in names if any(fnmatchcase(name, p) for p in _STUDY_FILES)}
    same_spec = sim_text is not None and _holds_text(folder / SIM_FILE, sim_text)
    if same_spec:
        names -= _CLIENT_FILES
    monitors = json.loads(sim_text)["monitors"] if sim_text and same_spec else []
    foreign = names - of_study - _RESULT_FILES - {f"{m['name']}.bin" for m in monitors}
    if foreign - {name for name in foreign if MANIFEST_FILE in names and name.endswith(".bin")}:
        return f"other files, such as {min(foreign)}"
    if study and "rungs" in names and not foreign:
        return None
    if of_study:
        return "a convergence study"
    interrupted = MANIFEST_FILE not in names and (folder / CONTROL_FOLDER / _PUBLISHING).exists()
    if not names or interrupted or (same_spec and not foreign):
        return None
    return "the result of another spec" if MANIFEST_FILE in names else f"another {min(names)}"


def _holds_text(path: Path, text: str) -> bool:
    data = text.encode()
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


@contextlib.contextmanager
def publishing(folder: Path, obsolete: Iterable[str] = ()) -> Iterator[Path]:
    """Yields a scratch folder, whose files then move into `folder`, the manifest last.

    Until all of them are safely on disk, an earlier result in `folder` stays whole.
    """
    control = folder / CONTROL_FOLDER
    staging = control / "staging"
    shutil.rmtree(staging, ignore_errors=True)
    try:
        with writing_to(folder):
            staging.mkdir(parents=True)
            yield staging
            files = sorted(staging.iterdir(), key=lambda file: file.name == MANIFEST_FILE)
            for file in files:
                with file.open("rb+") as stream:
                    os.fsync(stream.fileno())
            (control / _PUBLISHING).touch()
            # A new Scene alone loses no solve, and the manifest tells it from the old one.
            if {file.name for file in files} - {MANIFEST_FILE, SCENE_FILE}:
                (folder / MANIFEST_FILE).unlink(missing_ok=True)
            for name in obsolete:
                (folder / name).unlink(missing_ok=True)
            for file in files:
                file.replace(folder / file.name)
            (control / _PUBLISHING).unlink()
    finally:
        shutil.rmtree(staging, ignore_errors=True)
        with contextlib.suppress(OSError):  # it stays if it holds a run's status
            control.rmdir()
