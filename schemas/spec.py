"""From what a user hands over to a Simulation: the `parse` and `construct` stages."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from yeeflow.schemas import limits
from yeeflow.schemas.collector import collector_paused
from yeeflow.schemas.file_root import plain_file
from yeeflow.schemas.issues import issue, rejection
from yeeflow.schemas.json_text import check_limit, parse_any_size, parse_object
from yeeflow.schemas.model_errors import wire_rejection
from yeeflow.schemas.wire import Simulation

Spec = Simulation | Mapping[str, Any] | str | bytes | os.PathLike[str]


def load_simulation(spec: Spec) -> Simulation:
    """Read a path, JSON text or object. Raises YeeflowError `spec-rejected` with the issues."""
    return spec if isinstance(spec, Simulation) else construct(parse(spec))


def load_solved(text: bytes) -> Simulation:
    """The text of sim.json, which its indents and defaults can take past the limits of a spec."""
    return construct(parse_any_size(text))


def parse(spec: Spec) -> Mapping[str, Any]:
    """The spec as a JSON object, not yet checked."""
    if isinstance(spec, Simulation):
        # Keeps what `model_copy` changed unchecked, so that `construct` sees it.
        return spec.model_dump(include=spec.model_fields_set, warnings=False) | {
            "run": spec.run.model_dump(exclude_unset=True, warnings=False)
        }
    if isinstance(spec, Mapping):
        return spec
    if isinstance(spec, os.PathLike) or (isinstance(spec, str) and is_path(spec)):
        return parse_object(_read(Path(spec)))
    if isinstance(spec, str):
        return parse_object(spec.encode(errors="surrogatepass"))
    if isinstance(spec, bytes):
        return parse_object(spec)
    message = f"A spec is a path, JSON text or an object, not a {type(spec).__name__}."
    raise rejection([issue("spec-not-json", message)])


@collector_paused()
def construct(document: Mapping[str, Any]) -> Simulation:
    _check_counts(document)
    try:
        return Simulation.model_validate(document)
    except ValidationError as error:
        raise wire_rejection(error) from None


def _check_counts(document: Mapping[str, Any]) -> None:
    for key, limit in (
        ("sources", limits.MAX_SOURCES),
        ("structures", limits.MAX_STRUCTURES),
        ("monitors", limits.MAX_MONITORS),
        ("ports", limits.MAX_MONITORS),
    ):
        if isinstance(entries := document.get(key), list | tuple):
            check_limit(key, len(entries), limit)


def is_path(text: str) -> bool:
    return text[-5:].lower() == ".json" and not text.lstrip().startswith(("{", "["))


def _read(path: Path) -> bytes:
    try:
        file = plain_file(path)
        check_limit("bytes", file.stat().st_size, limits.MAX_SPEC_BYTES)
        return file.read_bytes()
    except OSError as error:
        message = f"Cannot read {str(path)[:500]}: {str(error)[:200]}."
        raise rejection([issue("spec-unreadable", message)]) from None
