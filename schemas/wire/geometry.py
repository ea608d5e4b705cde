"""Shapes. Coordinates are absolute, from the domain's low corner; surfaces count as inside."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from yeeflow.schemas.limits import MAX_VERTICES
from yeeflow.schemas.wire.base import (
    Array,
    AxisName,
    Float,
    NonNegative,
    Pair,
    Positive,
    Triple,
    WireModel,
    require,
)

SWEEP_TOLERANCE = 1e-9


class Box(WireModel):
    """An axis-aligned box; size_um holds its full extents."""

    type: Literal["box"] = "box"
    center_um: Triple[Float]
    size_um: Triple[Positive]


class Sphere(WireModel):
    """A solid ball."""

    type: Literal["sphere"] = "sphere"
    center_um: Triple[Float]
    radius_um: Positive


class Cylinder(WireModel):
    """A rod, ring or sector, centred along axis. Angles are in radians, from the first of the
    other two axes (in x, y, z order) toward the second.
    """

    type: Literal["cylinder"] = "cylinder"
    axis: AxisName
    center_um: Triple[Float]
    radius_um: Positive
    inner_radius_um: NonNegative = 0.0
    length_um: Positive
    angle_start: Float = 0.0
    angle_stop: Float = math.tau

    @model_validator(mode="after")
    def _check_ring(self) -> Self:
        require(
            self.inner_radius_um < self.radius_um,
            f"inner_radius_um ({self.inner_radius_um}) must be below radius_um ({self.radius_um})",
        )
        sweep = self.angle_stop - self.angle_start
        require(
            0 < sweep <= math.tau + SWEEP_TOLERANCE,
            f"angle_stop - angle_start must be in (0, 2π] radians, not {sweep}",
        )
        return self


class Polygon(WireModel):
    """A polygon (even-odd rule) extruded along axis between slab_bounds_um. Vertices use the other
    two axes in x, y, z order. A positive sidewall_angle (radians) narrows it toward +axis.
    """

    type: Literal["polyslab"] = "polyslab"
    axis: AxisName
    vertices_um: Annotated[Array[Pair[Float]], Field(min_length=3, max_length=MAX_VERTICES)]
    slab_bounds_um: Pair[Float]
    sidewall_angle: Annotated[Float, Field(gt=-math.pi / 2, lt=math.pi / 2)] = 0.0
    reference_plane: Literal["bottom", "middle", "top"] = "middle"

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        low, high = self.slab_bounds_um
        require(low < high, f"slab_bounds_um must be [low, high], not [{low}, {high}]")
        return self


Geometry = Annotated[Box | Sphere | Cylinder | Polygon, Field(discriminator="type")]
