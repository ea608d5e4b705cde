"""The `mode` metric: a property of one mode of a cross-section.

Its run holds that cross-section and takes one step. So a study refines and widens only the
plane, and its evidence can be derived again from the stored runs like any other.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from yeeflow.photonics.layout import MODE_LABEL, Layout, lay_out, layout_of
from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, Metric
from yeeflow.photonics.modes import query
from yeeflow.photonics.modes.cross_section import cross_section
from yeeflow.photonics.plain_ports import with_plain_ports
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.wire import Simulation

if TYPE_CHECKING:
    from yeeflow.photonics.scene.model import Scene
    from yeeflow.results.result import Result


class ModeMetric(Metric):
    """The n_eff, group index, loss or TE fraction of a guided mode. The spec needs no source."""

    kind: Literal["mode"] = "mode"
    mode: Annotated[str, Field(pattern=f"^{MODE_LABEL}$")] = "TE0"
    quantity: Literal["n_eff", "group_index", "loss_db_per_cm", "te_fraction"] = "n_eff"
    axis: query.Normal = None
    position_um: query.Position = None
    wavelength_um: query.Wavelength = None
    bend_radius_um: query.BendRadius = None
    bend_axis: query.BendAxis = None

    @property
    def label(self) -> str:
        at = f" at {self.wavelength_um:.6g} µm" if self.wavelength_um else ""
        return f"{self.quantity} of {self.mode}{at}"

    def adapt(self, scene: Scene) -> Scene:
        """A Scene must be able to run, so one without ports gains a dipole in its middle."""
        closely = self.quantity in ("group_index", "loss_db_per_cm")
        layout = self._query.refitted(lay_out(scene), closely)
        assert layout.scene is not None
        places = zip(Grid.of(layout.simulation).axes, layout.origin_um, strict=True)
        middle = [
            0 if axis.mirror else f"{low + axis.length_um / 2:.6f} um" for axis, low in places
        ]
        dipole = {"type": "dipole", "center": middle[: scene.dimensions], "polarization": "Ez"}
        silent = dipole | {"amplitude": 0}  # so it fits any mirror
        return layout.scene.changed(sources=[] if layout.ports else [silent], monitors=[])

    def unmeshed(self, sim: Simulation) -> Simulation:
        return cross_section(lay_out(with_plain_ports(sim)), self._query)

    def check_layout(self, layout: Layout) -> None:
        self._query.settled(layout)

    def runs_of(self, layout: Layout) -> dict[str, Simulation]:
        return {MAIN_RUN: cross_section(layout, self._query)}

    def reduce(self, results: Mapping[str, Result]) -> Measurement:
        from yeeflow.photonics.modes.search import named_mode, thickness_axis

        result = results[MAIN_RUN]
        layout, wavelength_um = layout_of(result), query.wavelength_of(result.simulation)
        wanted = self._query.model_copy(update={"wavelength_um": wavelength_um})
        mode = named_mode(layout, wanted, self.mode)
        if self.quantity == "te_fraction":
            value = mode.te_fraction(thickness_axis(layout, mode.section.plane.normal))
        else:
            value = getattr(mode, self.quantity).real
        unit = "dB/cm" if self.quantity == "loss_db_per_cm" else "1"
        return Measurement((float(value),), True, unit)

    @property
    def _query(self) -> query.ModeQuery:
        return query.ModeQuery(**self.model_dump(exclude={"kind", "mode", "quantity"}))
