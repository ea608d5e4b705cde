"""The objects that a Scene draws by their dimensions."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from yeeflow.photonics.scene.material import Material
from yeeflow.photonics.scene.region import Region
from yeeflow.photonics.scene.size import too_many
from yeeflow.photonics.scene.values import (
    Angle,
    Length,
    NonNegativeLength,
    PlanePoint,
    Point,
    PositiveLength,
    Range,
    SceneModel,
    entries,
)
from yeeflow.schemas.limits import MAX_VERTICES
from yeeflow.schemas.wire.base import Array, AxisName, require, together
from yeeflow.schemas.wire.monitors import Name

Sidewall = Annotated[
    Angle,
    Field(gt=-1.5, lt=1.5, description="From the vertical; the drawn size holds at mid height."),
]


def _few_vertices(value: object) -> object:
    """Pydantic would read the first 100,000 before it refused the rest."""
    if isinstance(value, list) and len(value) > MAX_VERTICES:
        raise too_many("vertices", len(value), MAX_VERTICES)
    return value


_FewVertices = BeforeValidator(_few_vertices)


class Box(Region):
    """Ranges along x, y and z, of which one left out is endless; or center and size."""

    type: Literal["box"]
    name: Name | None = None
    material: Material


class Sphere(SceneModel):
    """A ball, in 3D only."""

    type: Literal["sphere"]
    name: Name | None = None
    material: Material
    center: Point = (0.0, 0.0, 0.0)
    radius: PositiveLength


class Cylinder(SceneModel):
    """A rod, disk, ring or sector. It is endless without z or length."""

    type: Literal["cylinder"]
    name: Name | None = None
    material: Material
    center: Point = (0.0, 0.0, 0.0)
    radius: PositiveLength
    inner_radius: NonNegativeLength = 0.0
    axis: AxisName = "z"
    z: Range | None = Field(None, description="Its ends, when the axis is z.")
    length: PositiveLength | None = Field(None, description="Centred on center.")
    angles: tuple[Angle, Angle] | None = Field(None, description="Start and stop of a sector.")

    @model_validator(mode="before")
    @classmethod
    def _allow_plane_center(cls, data: Any) -> Any:
        center = entries(data.get("center")) if isinstance(data, dict) else None
        if isinstance(center, list | tuple) and len(center) == 2 and "length" not in data:
            return data | {"center": [*center, 0]} if data.get("axis", "z") == "z" else data
        return data

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(self.inner_radius < self.radius, "inner_radius must be below radius")
        require(
            not self.z or (self.axis == "z" and not self.length), "z needs axis z and no length"
        )
        start, stop = self.angles or (0, 1)
        require(0 < stop - start <= math.tau + 1e-9, "angles must rise, by a turn at most")
        return self


class Polygon(SceneModel):
    """An outline in x and y, extruded over z; or in the other two axes, endless along `axis`."""

    type: Literal["polygon"]
    name: Name | None = None
    material: Material
    vertices: Annotated[
        Array[PlanePoint], Field(min_length=3, max_length=MAX_VERTICES), _FewVertices
    ]
    axis: AxisName = "z"
    z: Range | None = None
    length: PositiveLength | None = Field(None, description="Along axis, centred on 0.")
    sidewall: Sidewall = 0.0

    @model_validator(mode="after")
    def _check(self) -> Self:
        require(
            not self.z or (self.axis == "z" and not self.length), "z needs axis z and no length"
        )
        return self


class Segment(SceneModel):
    """One of straight, bend (with radius) and s_bend (with offset)."""

    straight: PositiveLength | None = None
    bend: Annotated[Angle, Field(ge=-6.2832, le=6.2832)] | None = Field(
        None, description="Positive turns left."
    )
    radius: PositiveLength | None = Field(None, description="Of the centre line.")
    s_bend: PositiveLength | None = Field(None, description="Forward length of a cosine curve.")
    offset: Length | None = Field(None, description="Sideways; positive is to the left.")
    width: PositiveLength | None = Field(None, description="At its end, which makes a taper.")

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        given = [kind for kind in (self.straight, self.bend, self.s_bend) if kind]
        require(len(given) == 1, "give exactly one of straight, bend and s_bend, and not 0")
        together(self, "bend", "radius")
        together(self, "s_bend", "offset")
        return self


class Path(SceneModel):
    """A waveguide in the x-y plane. Ports can sit at "NAME.start" and "NAME.end"."""

    type: Literal["path"]
    name: Name | None = None
    material: Material
    width: PositiveLength
    z: Range | None = None
    start: PlanePoint = (0.0, 0.0)
    heading: Angle = Field(0.0, description="At the start: 0 is +x, 90 deg is +y.")
    segments: Annotated[Array[Segment], Field(min_length=1, max_length=1000)]
    sidewall: Sidewall = 0.0
