"""The media on one node plane of a Simulation, exactly as the time-domain solver sees them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from yeeflow.raster.media import Media
from yeeflow.raster.rasterise import rasterise
from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.grid import Axis, Grid, cyclic_axes
from yeeflow.schemas.wire import Simulation

Sparse = Any  # SciPy's sparse arrays carry no types
Span = tuple[int, int]  # first sample, and one past the last
Window = tuple[Span, Span]  # cyclic


@dataclass(frozen=True)
class Plane:
    """Arrays are [component, u, v], with components (u, v, normal) in cyclic order."""

    grid: Grid
    normal: int
    node: int
    media: Media
    freq_hz: float

    @classmethod
    def of(cls, sim: Simulation, normal: int, node: int, freq_hz: float) -> Self:
        grid = Grid.of(sim)
        region = [(node, node + 1) if a == normal else None for a in range(3)]
        return cls(grid, normal, node, rasterise(sim, grid, region, freq_hz), freq_hz)

    @property
    def across(self) -> tuple[int, int]:
        return cyclic_axes(self.normal)

    @property
    def axes(self) -> tuple[Axis, Axis]:
        u, v = self.across
        return self.grid.axes[u], self.grid.axes[v]

    @property
    def whole(self) -> Window:
        u, v = self.axes
        return (0, u.samples), (0, v.samples)

    def with_mirrors(self, parities: tuple[int, int, int]) -> Self:
        """The same half of the structure, for fields of other parities."""
        x, y, z = (replace(a, mirror=p) for a, p in zip(self.grid.axes, parities, strict=True))
        return replace(self, grid=replace(self.grid, axes=(x, y, z)))

    @cached_property
    def permittivity(self) -> Floats:
        """The real part at the plane's own frequency; 0 in a perfect conductor."""
        inverse = self.inverse_permittivity(self.freq_hz)
        return np.divide(1, inverse, out=0 * inverse, where=inverse != 0).real

    def inverse_permittivity(self, freq_hz: float) -> Complexes:
        media, order = self.media, (*self.across, self.normal)
        inverse = media.inverse_permittivity(media.mixtures.permittivity_at(freq_hz))
        return np.asarray(inverse[list(order)].transpose(0, *(1 + a for a in order))[..., 0])

    def couplings(self, window: Window) -> Sparse:
        """The off-diagonal terms between the two components that lie in the plane."""
        terms, across = self.media.couplings, list(self.across)
        start, stop = np.array(window).T
        shape = (2, *(stop - start))
        turns, source = np.divmod(terms.source_cell[:, across], [a.samples for a in self.axes])
        ends = [
            (terms.target_component, terms.target_cell[:, across]),
            (terms.source_component, source),
        ]
        kept = np.ones(len(terms.value), bool)
        for component, cell in ends:
            kept &= (component != self.normal) & ((cell >= start) & (cell < stop)).all(axis=1)
        rows, columns = (
            np.ravel_multi_index((component[kept] == across[1], *(cell[kept] - start).T), shape)
            for component, cell in ends
        )
        phases = turns[kept] @ [axis.bloch_phase for axis in self.axes]
        values = np.real_if_close(terms.value[kept] * np.exp(1j * phases))
        return sparse.csr_array((values, (rows, columns)), (np.prod(shape),) * 2)
