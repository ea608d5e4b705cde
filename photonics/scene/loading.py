"""From what a user hands over to a Scene, or to issues at its own paths."""

import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from yeeflow.photonics.scene.model import Scene
from yeeflow.photonics.scene.problems import Problem, choices
from yeeflow.photonics.scene.recognition import AnySpec, load_spec
from yeeflow.results.scene_file import LAID_OUT
from yeeflow.schemas.collector import collector_paused
from yeeflow.schemas.issues import Issue, issue, rejection
from yeeflow.schemas.model_errors import issue_of, path_of, rejection_of

__all__ = ["construct_scene", "load_scene", "load_spec"]


def load_scene(spec: AnySpec) -> Scene:
    """Like `load_spec`, but a Simulation is refused."""
    if isinstance(loaded := load_spec(spec), Scene):
        return loaded
    fix = 'Give a Scene, which has "band" and "objects"; get_schema describes it.'
    raise rejection([issue("spec-invalid", "The spec is a Simulation, not a Scene.", fix)])


@collector_paused()
def construct_scene(document: Mapping[str, Any], folder: Path | None = None) -> Scene:
    kept = {key: value for key, value in document.items() if key not in (LAID_OUT, "$schema")}
    try:
        return Scene.model_validate(kept, context=folder)
    except ValidationError as error:
        raise rejection_of(error, _issue) from None


def _issue(details: ErrorDetails) -> Issue | None:
    # Pydantic puts the tag of a union's member after the index in a list.
    place = [part for part in details["loc"] if part != "[key]"]
    parts = [
        part
        for i, part in enumerate(place)
        if i < 2 or place[i - 2] not in ("objects", "sources", "monitors")
    ]
    context, value = details.get("ctx", {}), details["input"]
    if details["type"] == "union_tag_invalid":
        path = path_of([*parts, "type"])
        fix = choices(context["tag"], context["expected_tags"].replace("'", "").split(", "))
        message = f"{path} cannot be {reprlib.repr(context['tag'])}."
        return issue("spec-invalid-choice", message, fix, path=path)
    if not isinstance(problem := context.get("error"), Problem):
        return issue_of({**details, "loc": tuple(parts)}, set())
    path = path_of([*parts, problem.key] if problem.key else parts)
    shown = "" if problem.key or isinstance(value, dict) else f" is {reprlib.repr(value)}"
    return issue(problem.id, f"{path or 'The Scene'}{shown}: {problem}.", problem.fix, path=path)
