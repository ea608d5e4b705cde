"""The plane across a periodic cell on which its transmitted or reflected waves are read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from yeeflow.photonics.metrics.base import unsupported
from yeeflow.photonics.metrics.fields import regions
from yeeflow.photonics.metrics.fields.incidence import Incidence
from yeeflow.photonics.metrics.fields.orders import wall_parity
from yeeflow.photonics.metrics.fields.sampled_media import SampledMedia, is_clear
from yeeflow.raster.shapes.build import shape_of
from yeeflow.schemas.grid import cyclic_axes
from yeeflow.schemas.wire import ProfileMonitor, Simulation


@dataclass(frozen=True)
class OrderPlane:
    """E lies on `node` and H half a cell above. The waves of interest run toward `side`."""

    sim: Simulation
    incidence: Incidence
    node: int
    side: int
    faces_um: tuple[float, float]  # where the incident wave enters the structures, and these leave

    @classmethod
    def of(
        cls, sim: Simulation, incidence: Incidence, monitor: ProfileMonitor | None, side: str | None
    ) -> "OrderPlane":
        grid, normal, forward = incidence.grid, incidence.normal, incidence.side
        axis = grid.axes[normal]
        across = [grid.axes[a] for a in cyclic_axes(normal)]
        if incidence.source.type != "plane_wave" or not all(
            own.wraps or wall_parity(own) for own in across
        ):
            message = "Only a plane_wave on a periodic cell gives diffraction orders."
            fix = "Make both sides periodic or bloch, or use far_field."
            raise unsupported(message, fix, "boundaries")
        faces_um = _faces_ahead_um(sim, incidence)
        if monitor is None:
            reflected = side == "reflected"
            node = axis.interior[0] if reflected == (forward > 0) else axis.interior[1] - 1
        else:
            layers = regions.cells_of(monitor, grid)[normal]
            node = layers[len(layers) // 2]
            behind = forward * (node + 0.25 - incidence.node) < 0
            before = bool(faces_um) and forward * (axis.node_um(node) + 1e-9 - faces_um[0]) < 0
            reflected = side == "reflected" if side else behind or before
            if side and faces_um and reflected != (behind or before):
                message = f"The monitor {monitor.name!r} does not lie on the {side} side."
                raise unsupported(message, "Leave out side, or monitor.", "metric.side")
        outward = -forward if reflected else forward
        # A coarse mesh may bring a named plane's samples onto a face, or into the layers.
        low_um, high_um = axis.node_um(node) - axis.widths_um[node - 1] / 2, axis.node_um(node + 1)
        node += 2 * outward * any(low_um + 1e-9 < face < high_um - 1e-9 for face in faces_um)
        node = min(max(node, axis.interior[0]), axis.interior[1] - 1)
        faces_um = faces_um or [incidence.position_um]
        ends_um = faces_um[0], faces_um[0 if reflected else -1]
        return cls(sim, incidence, node, outward, ends_um)

    @property
    def cells(self) -> regions.Cells:
        whole = tuple(range(n) for n in self.incidence.grid.shape)
        return regions.with_range(whole, self.incidence.normal, self.node, self.node + 1)

    @property
    def cell_um(self) -> float:
        return float(self.incidence.grid.axes[self.incidence.normal].widths_um[self.node])

    @property
    def fields(self) -> set[str]:
        live = regions.live_components(self.sim, self.incidence.grid)
        return regions.tangential(self.incidence.normal, live)

    def letters(self, monitor: ProfileMonitor) -> str:
        """Which of E and H the monitor holds in full; none if that cannot tell the wave."""
        grid, forward = self.incidence.grid, self.incidence.side
        held = "".join(
            letter
            for letter in "EH"
            if regions.covers(monitor, grid, self.cells, [f for f in self.fields if letter in f])
        )
        lit = self.side != forward and forward * (self.node + 0.25 - self.incidence.node) > 0
        return "" if lit and held != "EH" else held

    def permittivity(self, freq_hz: float) -> complex:
        eps = self._media.permittivity(freq_hz)
        own = complex(eps.flat[0])
        on_source = self.node == self.incidence.node and self.incidence.side < 0
        if on_source or not np.allclose(eps, own, rtol=1e-9, atol=0) or own.real <= 0:
            place = self.incidence.grid.axes[self.incidence.normal].node_um(self.node)
            message = f"The plane at {place:.6g} µm cuts the source, a structure or a metal."
            fix = "Read orders in one dielectric, a cell or more from the source and structures."
            raise unsupported(message, fix, "metric.monitor")
        return own.real if is_clear(own) else own

    @cached_property
    def _media(self) -> SampledMedia:
        return SampledMedia(self.sim, self.incidence.grid, self.cells)


def _faces_ahead_um(sim: Simulation, incidence: Incidence) -> list[float]:
    """Where structures begin and end along the wave's way, in the order in which it meets them."""
    axis, forward = incidence.grid.axes[incidence.normal], incidence.side
    shapes = [shape_of(structure.geometry) for structure in sim.structures]
    faces = [float(end[incidence.normal]) for shape in shapes for end in (shape.lo, shape.hi)]
    low, high = axis.interior_um
    ahead = [x for x in faces if low < x < high and forward * (x - incidence.position_um) > 0]
    return sorted(ahead, reverse=forward < 0)
