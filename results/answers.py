"""Keeps answers small: what does not fit goes to a file in the user's cache folder."""

import hashlib
import itertools
import time
from typing import Any

import platformdirs
from pydantic import BaseModel, Field
from pydantic_core import to_json

from yeeflow.results.user_folder import publish_bytes
from yeeflow.schemas.file_root import own_folder
from yeeflow.schemas.issues import YeeflowError

MAX_ANSWER_BYTES = 12_000  # what a shortened answer aims for
MAX_TEXT_BYTES = 20_000  # what no answer to a client reaches
SHORTEST_LIST = 3  # a vector stays whole
KEEP_FILES_S = 7 * 86_400


def omitted() -> Any:
    """A field that is left out of the answer while it is None."""
    return Field(default=None, exclude_if=lambda value: value is None)


def fits(answer: BaseModel) -> bool:
    return len(to_json(answer)) <= MAX_ANSWER_BYTES


def spill(data: bytes, suffix: str) -> str:
    """The path of a file that holds `data`. It is named by its content and kept for a week."""
    folder = (own_folder() or platformdirs.user_cache_path("yeeflow")) / "answers"
    path = folder / (hashlib.sha256(data).hexdigest()[:20] + suffix)
    try:
        for old in folder.glob("[0-9a-f]" * 20 + ".*[nz]"):  # our .json and .npz files
            if time.time() - old.stat().st_mtime > KEEP_FILES_S:
                old.unlink(missing_ok=True)
        publish_bytes(path, data)
        return str(path)
    except OSError as error:
        message = f"The answer is too large to return, and {path} cannot be written: {error}."
        fix = "Free some disk space, or read the result's data.h5 directly."
        raise YeeflowError("insufficient-disk", message, fix) from None


def fitted(answer: BaseModel, *lists: str) -> None:
    """If the answer is too large, save it whole under `files`, then shorten it in place.

    The longest arrays of numbers go first, then the tails of the named lists.
    """
    if fits(answer):
        return
    fields = vars(answer)
    fields["files"] = [spill(to_json(answer, inf_nan_mode="null"), ".json")]
    fields["grid"] = {key: value for key, value in fields["grid"].items() if key != "coords_um"}
    for most in (1000, 300, 100, 30, 8):
        if fits(answer):
            return
        for monitor, key in itertools.product(fields["monitors"], ("freqs_hz", "sample_steps")):
            if len(getattr(monitor, key, None) or ()) > most:
                setattr(monitor, key, None)
    while not fits(answer) and any(len(fields[key] or ()) > 1 for key in lists):
        longest = max(
            (k for k in lists if len(fields[k] or ()) > 1), key=lambda k: len(to_json(fields[k]))
        )
        fields[longest] = fields[longest][: len(fields[longest]) * 3 // 4]


def within_limit(answer: dict[str, Any]) -> dict[str, Any]:
    """Any answer as a client may get it: whole if it can be, else with its lists cut alike."""
    if len(whole := to_json(answer)) < MAX_TEXT_BYTES:
        return answer
    path, most = spill(whole, ".json"), 2000
    while True:
        short: dict[str, Any] = _cut(answer, most)
        short["files"] = [*(short.get("files") or ()), path]
        short["abridged"] = f"Lists stop after {most} entries. The last of `files` has them whole."
        if len(to_json(short)) <= MAX_ANSWER_BYTES or most == SHORTEST_LIST:
            return short
        most = max(most * 3 // 4, SHORTEST_LIST)


def _cut(value: Any, most: int) -> Any:
    if isinstance(value, dict):
        return {key: _cut(part, most) for key, part in value.items()}
    return [_cut(part, most) for part in value[:most]] if isinstance(value, list) else value
