"""How light enters a Scene and what is recorded: ports, sources and monitors."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from yeeflow.photonics.scene.band import Band
from yeeflow.photonics.scene.objects import Mode, Modes
from yeeflow.photonics.scene.region import Region
from yeeflow.photonics.scene.values import (
    Angle,
    Cut,
    Direction,
    Duration,
    Length,
    Number,
    Point,
    PositiveLength,
    SceneModel,
    Size,
)
from yeeflow.schemas.wire.base import AxisName, Component, Text, require, together
from yeeflow.schemas.wire.monitors import Fields, Name

Tilt = Annotated[Angle, Field(gt=-math.radians(85), lt=math.radians(85))]
WavePolarization = Literal["Ex", "Ey", "Ez", "s", "p"]
Toward = Annotated[
    AxisName | None,
    Field(description="The axis that a positive angle leans the wave toward. Default: x, or y."),
]
OwnBand = Annotated[Band | None, Field(description="Default: the Scene's band.")]


class Fibre(SceneModel):
    """A Gaussian mode. The angle is that of the outgoing beam, in the port's own medium."""

    diameter: PositiveLength = Field(10.4, description="Mode field diameter. Default: 10.4 um.")
    angle: Tilt = 0.0
    toward: Toward = None
    polarization: WavePolarization = "s"
    focus: Length = Field(0.0, description="From the port to the waist, toward the device.")


class Port(SceneModel):
    """A reference plane: give `at`, or center and outward. A guide that reaches it is carried on
    through the absorbing layers.
    """

    name: Name
    at: Text | None = Field(None, description='The end of a path or a GDS port, as "bus.end".')
    center: Point | None = None
    outward: Direction | None = Field(None, description="Away from the device.")
    size: Size | None = Field(None, description="Of the window. Default: the guide and its tails.")
    modes: Modes = Field(("TE0",), description="TE has E across thickness_axis.")
    thickness_axis: AxisName | None = Field(None, description="Default: z, or y for a port on z.")
    fibre: Fibre | None = None

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        together(self, "center", "outward")
        require((self.at is None) != (self.center is None), "give at, or center and outward")
        return self


class Dipole(SceneModel):
    """A point current; in 2D a line current, in 1D a sheet."""

    type: Literal["dipole"]
    name: Name | None = None
    center: Point = (0.0, 0.0, 0.0)
    polarization: Component
    amplitude: Number = Field(1.0, description="The moment, in A·µm (E) or V·µm (H).")
    phase: Angle = Field(0.0, description="A factor exp(i·phase), counted from the first source.")


class PlaneWave(Region):
    """With periodic sides it starts from a plane. With open sides it exists only inside a box,
    given like a Box's region; by default 0.45 wavelengths round the objects.
    """

    type: Literal["plane_wave"]
    name: Name | None = None
    direction: Direction
    polarization: WavePolarization
    angle: Tilt = Field(0.0, description="Holds at the centre of the band.")
    toward: Toward = None
    position: Length | None = Field(
        None, description="Of the plane. Default: between the objects and any monitor upstream."
    )
    amplitude: Number = Field(1.0, description="Peak E in V/m.")
    phase: Angle = 0.0


class GaussianBeam(SceneModel):
    """A beam that starts from the plane through center. It must be the only source."""

    type: Literal["gaussian_beam"]
    name: Name = "beam"
    center: Point
    direction: Direction
    waist: PositiveLength = Field(description="The radius at 1/e of the field.")
    polarization: WavePolarization
    angle: Tilt = 0.0
    toward: Toward = None
    focus: Length = Field(0.0, description="From center forward to the waist.")


class PortSource(SceneModel):
    """A port's mode, as the only source. A Scene with no source drives its first port."""

    type: Literal["port"]
    name: Name | None = None
    port: Text
    mode: Mode | None = None


class Flux(Region):
    """Power in watts toward +axis, through a whole plane or the given ranges of it."""

    type: Literal["flux"]
    name: Name
    axis: AxisName
    position: Length
    band: OwnBand = None


class FluxBox(Region):
    """The faces NAME.xm, NAME.xp and so on. In a flux metric, NAME is the net outward power."""

    type: Literal["flux_box"]
    name: Name
    band: OwnBand = None


class FieldMonitor(Region):
    """Complex fields. Each of x, y and z is a position, a range, or left out for all of it."""

    type: Literal["field"]
    name: Name
    x: Cut | None = None
    y: Cut | None = None
    z: Cut | None = None
    fields: Fields = ("Ex", "Ey", "Ez", "Hx", "Hy", "Hz")
    band: OwnBand = None
    after: Duration | None = Field(None, description="Record from then on, as for a ring-down.")


class Probe(SceneModel):
    """Fields in time at a point."""

    type: Literal["probe"]
    name: Name
    center: Point = (0.0, 0.0, 0.0)
    fields: Fields = ("Ex", "Ey", "Ez", "Hx", "Hy", "Hz")


class Snapshot(SceneModel):
    """Fields in time over the whole domain."""

    type: Literal["snapshot"]
    name: Name
    fields: Fields
    every: Duration | None = Field(None, description="Default: the last step only.")


Source = Annotated[Dipole | PlaneWave | GaussianBeam | PortSource, Field(discriminator="type")]
Monitor = Annotated[Flux | FluxBox | FieldMonitor | Probe | Snapshot, Field(discriminator="type")]
