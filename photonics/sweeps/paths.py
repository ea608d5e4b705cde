"""A place in a spec's JSON, such as structures[0].geometry.size_um[2] or structures.core.medium."""

import re
from collections.abc import Mapping
from typing import Any

from yeeflow.photonics.scene.problems import choices
from yeeflow.schemas.issues import YeeflowError

Steps = tuple[str | int, ...]
_PATH = re.compile(r"[\w -]+(\.[\w -]+|\[[0-9]{1,9}\])*")


def find(document: Mapping[str, Any], path: str) -> tuple[Steps, Any]:
    """The steps to one value, and that value. The last key may be absent; then it is None."""
    if not _PATH.fullmatch(path):
        raise _lost(path, "is not a path", "Write it like structures[0].geometry.size_um[2].")
    words, steps = re.findall(r"[\w -]+", path), []
    here: Any = document
    for depth, word in enumerate(words, 1):
        step: str | int = word
        if isinstance(here, list | tuple):
            step = _index(here, word, path)
        elif not isinstance(here, Mapping):
            raise _lost(path, f"leads into {here!r:.80}, which has no parts", "End it sooner.")
        elif word not in here and depth < len(words):
            raise _lost(path, f"names {word}, which the spec lacks", choices(word, here))
        here = here.get(step) if isinstance(here, Mapping) else here[step]
        steps.append(step)
    if isinstance(here, Mapping | list | tuple):
        raise _lost(path, "holds several values", "Add a key or an index, such as [0].")
    return tuple(steps), here


def replaced(document: Any, steps: Steps, value: Any) -> Any:
    """A copy that shares all that is not on the path."""
    copy: Any = dict(document) if isinstance(document, Mapping) else list(document)
    copy[steps[0]] = replaced(document[steps[0]], steps[1:], value) if steps[1:] else value
    return copy


def _index(items: list[Any] | tuple[Any, ...], word: str, path: str) -> int:
    names = [item.get("name") if isinstance(item, Mapping) else None for item in items]
    if word.isdecimal() and int(word) < len(items):
        return int(word)
    if names.count(word) == 1:
        return names.index(word)
    known = [name for name in names if name]
    fix = f"Use an index below {len(items)}." + f" Or a name: {choices(word, known)}" * bool(known)
    raise _lost(path, f"names {word}, which is not one entry of its list", fix)


def _lost(path: str, reason: str, fix: str) -> YeeflowError:
    return YeeflowError("invalid-argument", f"vary: {path[:200]!r} {reason}.", fix, path="vary")
