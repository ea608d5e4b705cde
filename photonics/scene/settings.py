"""The edges of a Scene, and the numerical choices that it may override."""

from typing import Annotated, Literal

from pydantic import Field

from yeeflow.photonics.scene.region import Region
from yeeflow.photonics.scene.values import (
    Count,
    Duration,
    NonNegativeLength,
    Number,
    PositiveLength,
    SceneModel,
    Span,
)
from yeeflow.schemas.wire.base import Array, AxisName

Boundary = Literal["open", "periodic", "pec", "pmc", "pml", "absorber"]
Mirror = Literal["electric", "magnetic"]


class Domain(SceneModel):
    """The space inside the absorbing layers, or one period. A lone length is centred on 0. An
    axis left out holds all objects, with padding.
    """

    x: Span | None = None
    y: Span | None = None
    z: Span | None = None
    padding: NonNegativeLength | None = Field(None, description="Default: half a wavelength.")


class Boundaries(SceneModel):
    """open picks pml or absorber to suit the media. Periods and walls need a domain range."""

    x: Boundary = "open"
    y: Boundary = "open"
    z: Boundary = "open"


class Mirrors(SceneModel):
    """Planes of symmetry at coordinate 0; only the positive side is solved. E is normal to an
    electric mirror, and lies in a magnetic one.
    """

    x: Mirror | None = None
    y: Mirror | None = None
    z: Mirror | None = None


class Override(Region):
    """Cells no wider than `cell` in a region, given like a Box's."""

    cell: PositiveLength
    axes: Array[AxisName] = ("x", "y", "z")


class Numerics(SceneModel):
    """All optional. A study chooses its own meshes, and keeps the overrides in proportion."""

    cells_per_wavelength: Annotated[Number, Field(ge=4, le=1e4)] = Field(
        15.0, description="In each medium, at the band's shortest wavelength."
    )
    overrides: Array[Override] = ()
    run_time: Duration | None = Field(None, description="A cap: runs stop once they have settled.")
    shutoff: Annotated[Number, Field(ge=0, lt=1)] = Field(
        1e-6, description="Share of the peak energy at which a run may stop; 0 runs to the cap."
    )
    courant: Annotated[Number, Field(gt=0, le=0.99)] = Field(
        0.99, description="Bounds the time step, as a share of the longest stable one in vacuum."
    )
    layers: Annotated[Count, Field(ge=4, le=10_000)] | None = Field(
        None, description="Cells of each absorbing layer."
    )
    material_tolerance: Annotated[Number, Field(gt=0)] = Field(
        1e-3, description="The error in n and k that fits aim for. A looser one needs fewer poles."
    )
