"""Reading what users keep: only inside its folder, and only in a format that this release knows."""

import hashlib
import json
import re
import reprlib
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.limits import MAX_STORED_BYTES

Record = TypeVar("Record", bound=BaseModel)
VERSION_KEYS = (("format_version",), ("manifest_version",))


def unreadable(place: Path, reason: str, fix: str | None = None) -> YeeflowError:
    message = f"Cannot read the result in {str(place)[:500]}: {reason[:500]}."
    return YeeflowError("result-unreadable", message, fix)


def unknown_version(place: Path, name: str, version: object) -> YeeflowError:
    reason = f"{name} has format version {reprlib.repr(version)}, so a newer release wrote it"
    return unreadable(place, reason, "Upgrade yeeflow.")


def file_inside(folder: Path, name: str) -> Path:
    """A regular file of the folder, which must be a resolved path. Raises OSError otherwise."""
    path = (folder / name).resolve()
    if not path.is_relative_to(folder):
        raise OSError(f"{name[:300]} lies outside the folder")
    if not path.is_file():
        raise OSError(f"{name[:300]} is missing")
    return path


def read_bytes(folder: Path, name: str) -> bytes:
    path = file_inside(folder, name)
    if path.stat().st_size > MAX_STORED_BYTES:
        raise OSError(f"{name} has over {MAX_STORED_BYTES:,} bytes")
    return path.read_bytes()


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def read_json(folder: Path, name: str, fix: str | None = None) -> Any:
    """The document as it stands, with NaN as None. Raises YeeflowError `result-unreadable`."""
    try:
        data = read_bytes(folder.expanduser().resolve(), name)
        # Writing it again refuses what no answer could carry, such as broken Unicode.
        return json.loads(to_json(json.loads(data), inf_nan_mode="null"))
    except OSError as error:
        raise unreadable(folder, str(error), fix) from None
    except (ValueError, RuntimeError) as error:
        raise unreadable(folder, f"{name} is damaged ({error})", fix) from None


def checked(
    model: type[Record], document: Any, folder: Path, name: str, fix: str | None = None
) -> Record:
    """The model states the versions that it reads, in its field `format_version`."""
    try:
        return model.model_validate(document)
    except ValidationError as error:
        faults = error.errors()
    for fault in faults:
        if fault["loc"] in VERSION_KEYS and re.fullmatch(r"[0-9.]+", str(fault["input"])[:20]):
            raise unknown_version(folder, name, fault["input"])
    first = faults[0]
    place = ".".join(map(str, first["loc"])) or "the whole"
    raise unreadable(folder, f"{name} is damaged ({place}: {first['msg']})", fix)


def read_record(model: type[Record], folder: Path, name: str) -> Record:
    return checked(model, read_json(folder, name), folder, name)
