"""Tools that describe and edit Scenes. They solve nothing."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from yeeflow.agent_tools.specs import SpecArgument
from yeeflow.photonics.layout import Layout, lay_out
from yeeflow.photonics.scene.description import SceneDescription, describe
from yeeflow.photonics.scene.editing import Edit, Template, edited, template_document
from yeeflow.photonics.scene.files import anchored, folder_of
from yeeflow.photonics.scene.recognition import is_scene
from yeeflow.photonics.scene.validation import validate_layout
from yeeflow.photonics.user_files import write_new
from yeeflow.raster.checks import engine_issues
from yeeflow.schemas.canonical import text_digest
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.spec import is_path, parse


class EditedScene(SceneDescription):
    scene_path: str


def describe_scene(spec: SpecArgument) -> SceneDescription:
    """A spec's parameters, materials, objects, ports, sources and monitors, and the mesh it gets.

    Places are in the Scene's own coordinates, in µm; an axis that an entry fills is left out.
    """
    return _described(lay_out(spec))


def edit_scene(
    edits: Annotated[list[Edit] | None, Field(description="Made in order.")] = None,
    spec: Annotated[
        str | Path | dict[str, Any] | None,
        Field(description="The Scene to start from. Default: the template, or nothing."),
    ] = None,
    template: Annotated[
        Template | None, Field(description="A working Scene to start from.")
    ] = None,
    output_path: Annotated[
        str | Path | None, Field(description="A new .json file. Default: one under ./runs/scenes.")
    ] = None,
) -> EditedScene:
    """Edit a Scene, check it, and write it to a new file; the input is never changed.

    An edit is like {"op": "set", "target": "parameters.gap", "value": "150 nm"}. A rename carries
    its references along. If the Scene cannot be laid out, nothing is written. The format is
    get_schema("Scene"); a template's file is a working example.
    """
    from yeeflow.photonics.scene.loading import construct_scene
    from yeeflow.photonics.scene.model import Scene

    if spec is not None and template:
        raise YeeflowError("invalid-argument", "Both spec and template are given.", "Give one.")
    start = template_document(template) if template else {}
    if spec is not None:
        start = spec.document if isinstance(spec, Scene) else anchored(parse(spec), folder_of(spec))
        if start and not is_scene(start):
            message = "The spec is a Simulation, and only Scenes can be edited."
            raise YeeflowError("invalid-argument", message, "Start from a template.", path="spec")
    scene = construct_scene(edited(start, [Edit.model_validate(edit) for edit in edits or ()]))
    answer, text = _described(lay_out(scene)), scene.text()
    path = write_scene_file(text, output_path, template or "scene")
    return EditedScene(**dict(answer) | {"files": [path, *answer.files]}, scene_path=path)


def write_scene_file(text: str, output_path: str | Path | None, stem: str) -> str:
    if output_path and not is_path(str(output_path)):
        message = f"output_path is {str(output_path)[:300]!r}, but a spec's name must end in .json."
        raise YeeflowError("invalid-argument", message, "Add that ending.", path="output_path")
    return str(write_new(output_path or f"runs/scenes/{stem}-{text_digest(text)[:8]}.json", text))


def _described(layout: Layout) -> SceneDescription:
    report = validate_layout(layout, "cpu", engine_issues)
    return describe(layout, report.ok, report.issues)
