"""Tools that read a spec and solve nothing."""

import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field

from yeeflow.agent_tools.arguments import Device
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.scene.validation import validate_any, with_any_source
from yeeflow.raster.checks import engine_issues
from yeeflow.schemas import estimate as estimates
from yeeflow.schemas.canonical import text_digest
from yeeflow.schemas.checks.report import ValidationReport
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.json_schema import described_schema, schema_text
from yeeflow.schemas.wire import SCHEMA_MAJOR, SCHEMA_VERSION
from yeeflow.solver import about

SpecArgument = Annotated[
    str | Path | dict[str, Any],
    Field(description="A Scene or Simulation: the path of a .json file, JSON text, or an object."),
]


class SchemaAnswer(BaseModel, serialize_by_alias=True):
    contract: str = "photonhub.schema/1"
    schema_version: str = SCHEMA_VERSION
    schema_major: int = SCHEMA_MAJOR
    schema_sha256: str
    definitions: list[str]
    definition: str | None
    description: str | None
    json_schema: dict[str, Any] = Field(alias="schema")  # BaseModel has a method of that name

    @property
    def schema(self) -> dict[str, Any]:  # type: ignore[override]
        return self.json_schema


def get_schema(
    definition: Annotated[
        str | None,
        Field(description="Scene, Metric, or a part: PlaneWave, Scene.Port, Metric.flux."),
    ] = None,
) -> SchemaAnswer:
    """Give the JSON Schema of a Simulation spec, or of one definition in it, with units and rules.

    "Scene" gives the format that states a device with units, named materials and ports, and no
    mesh: prefer it. Each whole is nearly 20 kB. A part is short, and has its `description`.
    """
    text = schema_text()
    root, _, part = (definition or "").partition(".")
    if root == "Scene":
        from yeeflow.photonics.scene.json_schema import scene_schema_text

        text, definition = scene_schema_text(), part or None
    elif root == "Metric":
        from yeeflow.photonics.metrics.json_schema import metric_schema_text

        text, definition = metric_schema_text(), part or None
    schema = json.loads(text)
    names = sorted(schema["$defs"])
    if definition is not None and definition not in names:
        message = f"The schema has no definition {definition[:80]!r}."
        raise YeeflowError(
            "unknown-definition", message, f"Use Scene, Metric, or {', '.join(names)}."
        )
    if root == "Metric" and not definition:
        del schema["$defs"]  # too long for one answer, and each kind is a call away
    described = described_schema() if definition == root else schema  # a part of a Simulation
    return SchemaAnswer(
        schema_sha256=text_digest(text),
        definitions=names,
        definition=definition,
        description=described["$defs"][definition].get("description") if definition else None,
        schema=schema["$defs"][definition] if definition else schema,
    )


def validate_spec(
    spec: SpecArgument,
    device: Device = "cpu",
    engine: Annotated[
        bool, Field(description="Also check stability and the placement of sources and monitors.")
    ] = True,
) -> ValidationReport:
    """Check a spec without running it. Call this after every edit; it takes milliseconds.

    A bad spec is not a failure of the tool: `ok` is false, and each issue has a path and a fix.
    Warnings do not stop a run, but they can spoil its numbers.
    """
    return validate_any(spec, device, engine_issues if engine else None)


def estimate(
    spec: SpecArgument,
    cpu_mcells_per_s_low: Annotated[
        float | None,
        Field(gt=0, description="Slowest rate, to price another machine. Default: ours."),
    ] = None,
    cpu_mcells_per_s_high: Annotated[
        float | None, Field(gt=0, description="Fastest rate, in millions of cell steps per second.")
    ] = None,
    device: Device = "cpu",
) -> estimates.Estimate:
    """Give a spec's grid, steps, memory, output size and range of time.

    The time is for stepping, and leaves out a few seconds of start-up. It is for this machine's
    CPU; for a GPU it ranges from an H100 down to lesser cards.
    Halving dl_um costs 16 times as much in 3D and 8 times in 2D.
    """
    if device == "auto" and about.gpu_platform() is None:
        device = "cpu"
    layout, rates = lay_out(spec), (cpu_mcells_per_s_low, cpu_mcells_per_s_high)
    cost = estimates.estimate(with_any_source(layout), device, *rates)
    if layout.scene and layout.scene.numerics.shutoff and not layout.scene.numerics.run_time:
        cost.notes.append("A Scene with no resonance usually stops within a tenth of these steps.")
    return cost
