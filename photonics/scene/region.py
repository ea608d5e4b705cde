"""The box that an object, a source, a monitor or the domain takes up."""

import math
from typing import Self

from pydantic import model_validator

from yeeflow.photonics.scene.values import (
    Point,
    Range,
    SceneModel,
    Size,
)
from yeeflow.schemas.wire.base import require

ENDLESS = (-math.inf, math.inf)
Bounds = tuple[tuple[float, float], ...]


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
