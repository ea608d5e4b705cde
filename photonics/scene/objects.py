"""Every object of a Scene: the shapes, those read from files, and groups and lattices of any."""

from __future__ import annotations

import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from yeeflow.photonics.layout import MODE_LABEL
from yeeflow.photonics.scene.material import Material
from yeeflow.photonics.scene.shapes import Box, Cylinder, Path, Polygon, Sidewall, Sphere
from yeeflow.photonics.scene.values import (
    Angle,
    Count,
    Number,
    Point,
    PositiveLength,
    Range,
    SceneModel,
    Span,
)
from yeeflow.schemas.wire.base import Array, Bool, Index, Text, require
from yeeflow.schemas.wire.monitors import Name

Layer = tuple[Index, Index]


def _mode_name(value: object) -> object:
    require(re.fullmatch(MODE_LABEL, str(value)), "write TE0, TM0, TE1 and so on")
    return value


Mode = Annotated[str, BeforeValidator(_mode_name)]
Modes = Annotated[Array[Mode], Field(min_length=1)]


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
