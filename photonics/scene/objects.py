"""What a device is made of: materials, and the objects that give them a shape."""

from __future__ import annotations

import math
import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from yeeflow.photonics.layout import MODE_LABEL
from yeeflow.photonics.scene.size import too_many
from yeeflow.photonics.scene.values import (
    SCOPE,
    Angle,
    Conductivity,
    Count,
    Length,
    NonNegativeLength,
    Number,
    PlanePoint,
    Point,
    PositiveLength,
    Range,
    SceneModel,
    Size,
    Span,
    entries,
)
from yeeflow.schemas.limits import MAX_VERTICES
from yeeflow.schemas.wire import Medium
from yeeflow.schemas.wire.base import Array, AxisName, Bool, Index, Text, require, together
from yeeflow.schemas.wire.monitors import Name

ENDLESS = (-math.inf, math.inf)
Bounds = tuple[tuple[float, float], ...]
Layer = tuple[Index, Index]
Sidewall = Annotated[
    Angle,
    Field(gt=-1.5, lt=1.5, description="From the vertical; the drawn size holds at mid height."),
]


def _mode_name(value: object) -> object:
    require(re.fullmatch(MODE_LABEL, str(value)), "write TE0, TM0, TE1 and so on")
    return value


def _few_vertices(value: object) -> object:
    """Pydantic would read the first 100,000 before it refused the rest."""
    if isinstance(value, list) and len(value) > MAX_VERTICES:
        raise too_many("vertices", len(value), MAX_VERTICES)
    return value


_FewVertices = BeforeValidator(_few_vertices)
Mode = Annotated[str, BeforeValidator(_mode_name)]
Modes = Annotated[Array[Mode], Field(min_length=1)]


class Material(SceneModel):
    """Give one of name, index, permittivity, table and medium. In its place a string is a name,
    and a number is an index.
    """

    name: Text | None = Field(None, description='Of `materials`, of the library, or "pec".')
    index: Annotated[Number, Field(ge=1, le=1e4)] | None = None
    permittivity: Annotated[Number, Field(ge=1, le=1e8)] | None = None
    table: Text | None = Field(None, description="A text file of wavelength, n and k.")
    medium: Medium | None = Field(None, description="A Medium of the Simulation format.")
    k: Annotated[Number, Field(ge=0, le=1e4)] = Field(0.0, description="With index: its loss.")
    conductivity: Conductivity = Field(0.0, description="With index or permittivity.")
    unit: Text | None = Field(None, description="Of a table's first column, if it does not say.")

    @model_validator(mode="before")
    @classmethod
    def _spell_out(cls, data: Any) -> Any:
        if isinstance(data, str):
            is_number = data in SCOPE.get().parameters or re.fullmatch(r"[0-9.]+", data)
            return {"index" if is_number else "name": data}
        return {"index": data} if isinstance(data, int | float) else data

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        kinds = ("name", "index", "permittivity", "table", "medium")
        given = [kind for kind in kinds if getattr(self, kind) is not None]
        require(len(given) == 1, f"give exactly one of {', '.join(kinds)}")
        require(self.index or not self.k, "k goes with index")
        plain = (self.index and not self.k) or self.permittivity
        require(plain or not self.conductivity, "conductivity goes with index or permittivity")
        require(
            not (self.medium and self.medium.permittivity_data), "gridded data needs a Simulation"
        )
        return self


class Region(SceneModel):
    """Ranges along x, y and z, of which one left out is endless; or center and size."""

    x: Range | None = None
    y: Range | None = None
    z: Range | None = None
    center: Point | None = None
    size: Size | None = None

    @property
    def bounds_um(self) -> Bounds:
        if self.size is None:
            return tuple(ends or ENDLESS for ends in (self.x, self.y, self.z))
        pairs = zip(self.center or (0.0, 0.0, 0.0), self.size, strict=True)
        return tuple((middle - size / 2, middle + size / 2) for middle, size in pairs)

    @model_validator(mode="after")
    def _check_one_form(self) -> Self:
        require(self.size or not self.center, "center needs size")
        require(not (self.size and (self.x or self.y or self.z)), "give ranges or size, not both")
        return self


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


class Pixels(SceneModel):
    """A CSV, NPY or PNG picture over x and y, first row at the top. High values are material."""

    type: Literal["pixels"]
    name: Name | None = None
    material: Material
    file: Text
    x: Span
    y: Span
    z: Range | None = None
    threshold: Number | None = Field(None, description="Default 0.5, for values from 0 to 1.")
    invert: Bool = Field(False, description="Low (dark) values are material.")


class Etch(SceneModel):
    """Removes `depth` from the top wherever `layer` is drawn."""

    layer: Layer
    depth: PositiveLength


class StackLayer(SceneModel):
    """What a drawn [layer, datatype] becomes."""

    name: Name | None = None
    layer: Layer
    material: Material
    z: Range | None = None
    sidewall: Sidewall = 0.0
    minus: Array[Layer] = Field((), description="Drawn layers that are cut out of it.")
    etches: Array[Etch] = ()


class Gds(SceneModel):
    """A GDS or OASIS cell. Its ports, "NAME.o1" and so on, serve if the Scene lists none."""

    type: Literal["gds"]
    name: Name | None = None
    file: Text
    cell: Text | None = None
    layers: Annotated[Array[StackLayer], Field(min_length=1)]
    modes: Modes = Field(("TE0",), description="Of the file's ports.")


class Group(SceneModel):
    """Objects turned about the z axis, then moved."""

    type: Literal["group"]
    name: Name | None = None
    objects: Annotated[Array[Object], Field(min_length=1)]
    rotate: Angle = 0.0
    offset: Point = (0.0, 0.0, 0.0)


class Lattice(SceneModel):
    """Copies of objects, counts[i] of them along vectors[i], centred on `center`."""

    type: Literal["lattice"]
    name: Name | None = None
    objects: Annotated[Array[Object], Field(min_length=1)]
    vectors: Annotated[Array[Point], Field(min_length=1, max_length=3)]
    counts: Array[Count]
    center: Point = (0.0, 0.0, 0.0)
    omit: Array[Array[Index]] = Field((), description="Sites to leave out, from 0.")

    @model_validator(mode="after")
    def _check_counts(self) -> Self:
        require(len(self.counts) == len(self.vectors), "give one count for each vector")
        for site in self.omit:
            inside = len(site) == len(self.counts) and all(map(int.__lt__, site, self.counts))
            require(inside, f"omit has {list(site)}, which is no site of {list(self.counts)}")
        return self


Object = Annotated[
    Box | Sphere | Cylinder | Polygon | Path | Pixels | Gds | Group | Lattice,
    Field(discriminator="type"),
]
