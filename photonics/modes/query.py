"""Which cross-section of a spec to solve, in the user's coordinates. It needs no SciPy."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from yeeflow.photonics.layout import Layout, Port, lay_out
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.grid import AXES, Grid
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation
from yeeflow.schemas.wire.base import AxisName, require

DISPERSION_BAND = 0.03  # either side of the wavelength, so that material fits have their slope
CLOSE_TOLERANCE = 1e-4  # the default lets a fit's group index be off by 0.03

Length = Annotated[float, Field(gt=0, lt=1e9)]
Normal = Annotated[
    AxisName | None, Field(description="The way the mode travels. Default: the first port's, or x.")
]
Position = Annotated[
    float | None, Field(description="Of the plane. Default: the first port's, or the middle.")
]
Wavelength = Annotated[Length | None, Field(description="Default: the middle of the spec's band.")]
WindowCenter = Annotated[
    tuple[float, float] | None,
    Field(
        description="Of a window on the other axes, in x, y, z order. Default: all, or a port's."
    ),
]
WindowSize = Annotated[tuple[Length, Length] | None, Field(description="Of that window.")]
BendRadius = Annotated[
    float | None,
    Field(description="Of the guide's centre. If positive, the outside is toward +bend_axis."),
]
BendAxis = Annotated[
    AxisName | None, Field(description="The radial axis. Default: the first across the guide.")
]
NearIndex = Annotated[
    Annotated[float, Field(gt=0, lt=1e3)] | None,
    Field(description="Find the modes nearest this n_eff, in place of the highest."),
]


def first_guide(layout: Layout) -> Port | None:
    return next((port for port in layout.ports if not port.fibre), None)


def wavelength_of(sim: Simulation) -> float:
    return C0 / sim.sources[0].source_time.freq0_hz / UM


class ModeQuery(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    axis: Normal = None
    position_um: Position = None
    wavelength_um: Wavelength = None
    center_um: WindowCenter = None
    size_um: WindowSize = None
    bend_radius_um: BendRadius = None
    bend_axis: BendAxis = None
    near_n_eff: NearIndex = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        require((self.center_um is None) == (self.size_um is None), "center_um needs size_um")
        return self

    def settled(self, layout: Layout) -> Self:
        """With its plane and wavelength filled in."""
        first = first_guide(layout)
        normal = AXES.index(self.axis) if self.axis else first.axis if first else 0
        axis, origin_um = Grid.of(layout.simulation).axes[normal], layout.origin_um[normal]
        position_um = first.position_um if first and first.axis == normal else axis.length_um / 2
        if self.position_um is not None and axis.n > 1:
            position_um = self.position_um - origin_um
            position_um = abs(position_um) if axis.mirror else position_um
            if not -1e-9 <= position_um <= axis.length_um + 1e-9:
                message = f"position_um is {self.position_um:g}, outside the domain."
                fix = f"Give {axis.name} from {origin_um:g} to {origin_um + axis.length_um:g}."
                raise YeeflowError("invalid-argument", message, fix, path="position_um")
        if self.bend_axis == axis.name:
            message = f"bend_axis is {axis.name}, the way the mode travels."
            raise YeeflowError("invalid-argument", message, "Use another.", path="bend_axis")
        sources = layout.simulation.sources
        freqs_hz = layout.freqs_hz or [source.source_time.freq0_hz for source in sources[:1]]
        if not (self.wavelength_um or freqs_hz):
            message = "The spec has no band, so wavelength_um is needed."
            raise YeeflowError("invalid-argument", message, "Add it.", path="wavelength_um")
        wavelength_um = self.wavelength_um or round(
            (C0 / freqs_hz[0] + C0 / freqs_hz[-1]) / 2 / UM, 10
        )
        found = {"position_um": position_um + origin_um, "wavelength_um": wavelength_um}
        return self.model_copy(update=found | {"axis": axis.name})

    def refitted(self, layout: Layout, closely: bool) -> Layout:
        """With a Scene's materials fitted round the wavelength.

        A group index or a loss needs them fitted `closely`, unless the Scene says how.
        """
        if (scene := layout.scene) is None:
            return layout
        wavelength_um, changes = self.settled(layout).wavelength_um, dict[str, Any]()
        assert wavelength_um is not None
        low_um, high_um = (wavelength_um * (1 + side * DISPERSION_BAND) for side in (-1, 1))
        if scene.band[0] > C0 / high_um / UM or scene.band[-1] < C0 / low_um / UM:
            changes["band"] = [f"{low_um!r} um", f"{high_um!r} um"]
        if closely and layout.fits and "material_tolerance" not in scene.numerics.model_fields_set:
            numerics = scene.document.get("numerics") or {}
            changes["numerics"] = numerics | {"material_tolerance": CLOSE_TOLERANCE}
        return lay_out(scene.changed(**changes)) if changes else layout
