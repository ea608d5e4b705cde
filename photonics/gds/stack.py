"""A layer stack, which gives drawn shapes their height, etches and walls."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, Self

import gdstk
import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from yeeflow.photonics.gds.cell import FlatCell, Layer
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.limits import MAX_VERTICES
from yeeflow.schemas.wire import Polygon
from yeeflow.schemas.wire.base import require

PRECISION_UM = 1e-6
Region = list[Floats]  # polygons that do not overlap; a hole is joined to its rim by a keyhole


class Etch(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    layer: Layer
    depth_um: Annotated[float, Field(gt=0, description="Down from the top.")]


class StackLayer(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    name: str = "core"
    layer: Annotated[Layer, Field(description="[layer, datatype]")] = (1, 0)
    z_um: tuple[float, float] = (0.0, 0.22)
    material: Annotated[str | float, Field(description="A library name or an index.")] = "Si"
    sidewall_deg: Annotated[float, Field(gt=-80, lt=80, description="0 is upright.")] = 0.0
    minus: Annotated[tuple[Layer, ...], Field(description="Layers that are cut out.")] = ()
    etches: tuple[Etch, ...] = ()

    @model_validator(mode="after")
    def _check_height(self) -> Self:
        require(self.z_um[0] < self.z_um[1], f"z_um must be [bottom, top], not {list(self.z_um)}")
        return self


def footprint(cell: FlatCell, level: StackLayer) -> Region:
    cut = [polygon for layer in level.minus for polygon in cell.on(layer)]
    return combine(cell.on(level.layer), cut, "not")


def solids(cell: FlatCell, level: StackLayer, drawn: Region) -> Iterator[Polygon]:
    """One slab between each two depths of etch. A wall has its drawn place at its mid height."""
    bottom, top = level.z_um
    floors = {etch: max(round(top - etch.depth_um, 9), bottom) for etch in level.etches}
    angle = math.radians(level.sidewall_deg)
    for low, high in itertools.pairwise(sorted({bottom, top, *floors.values()})):
        middle = (low + high) / 2
        region = _grown(drawn, ((bottom + top) / 2 - middle) * math.tan(angle))
        for etch, floor in floors.items():
            if floor <= low:
                opening = (middle - (floor + top) / 2) * math.tan(angle)
                region = combine(region, _grown(cell.on(etch.layer), opening), "not")
        for points in region:
            if len(points) > MAX_VERTICES:
                message = f"A merged shape of {level.name} has over {MAX_VERTICES:,} vertices."
                raise YeeflowError("gds-unreadable", message, "Export a smaller part of it.")
            yield Polygon(
                axis="z",
                vertices_um=points.round(6).tolist(),
                slab_bounds_um=(low, high),
                sidewall_angle=angle,
            )


def combine(first: Sequence[Any], second: Sequence[Any], how: Literal["and", "not"]) -> Region:
    return [
        np.asarray(each.points)
        for each in gdstk.boolean(first, second, how, precision=PRECISION_UM)
    ]


def _grown(region: Sequence[Any], distance_um: float) -> Region:
    if abs(distance_um) < PRECISION_UM:
        return list(region)
    grown = gdstk.offset(region, distance_um, precision=PRECISION_UM, use_union=True)
    return [np.asarray(each.points) for each in grown]
