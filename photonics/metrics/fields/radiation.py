"""Far fields from the samples on a closed box, by reciprocity.

What leaves in a direction is the overlap of the box's fields with the wave that comes in from that
direction. That wave obeys the grid's own equations, layers included, so the far field's power is
the flux, and does not depend on the box. Along the layers it is a smooth function of the wave
number, so a few Chebyshev terms stand for all directions.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from yeeflow.photonics.metrics.fields.regions import Cells, lengths_um, with_range
from yeeflow.photonics.metrics.fields.sampled_media import is_clear, vacuum_k_per_um
from yeeflow.photonics.metrics.fields.stack_waves import Stack, falling_waves, rising_waves
from yeeflow.photonics.metrics.fields.surroundings import Nodes, Surroundings
from yeeflow.photonics.metrics.fields.wave_series import Series, wave_series
from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.constants import ETA0, UM
from yeeflow.schemas.grid import AXES, Grid, cyclic_axes, yee_offset

COS, SIN, ONE = range(3)
Reader = Callable[[Cells, str], Complexes]  # a component on a face, as [x, y, z]


def faces(grid: Grid, nodes: Nodes) -> Iterator[tuple[int, int, Cells]]:
    """The normal, outward side and cells of each face. Only its tangential fields count."""
    whole = tuple(
        range(low, min(high + 1, a.n)) for a, (low, high) in zip(grid.axes, nodes, strict=True)
    )
    for a, axis in enumerate(grid.axes):
        for side, node in zip((-1, 1), nodes[a], strict=True):
            if axis.n > 1 and (node or not axis.mirror):
                yield a, side, with_range(whole, a, node, node + 1)


@dataclass(frozen=True)
class _Term:
    """Weights [u, v, normal] for one component of the incoming wave."""

    component: str
    cells: Cells
    weights: Complexes


class Radiation:
    """The far field at one frequency. θ is from +normal, and φ from the first cyclic axis."""

    def __init__(
        self, around: Surroundings, normal: int, nodes: Nodes, freq_hz: float, read: Reader
    ) -> None:
        self._grid, self._normal, self._nodes = around.grid, normal, nodes
        self.k0_per_um = vacuum_k_per_um(around.grid, freq_hz)
        axis = around.grid.axes[normal]
        along, across = (np.where(is_clear(e), e.real, e) for e in around.line(normal, freq_hz))
        self._stack = Stack(axis.widths_um[slice(*axis.interior)], along, across, axis.mirror)
        ends = along[-1], along[-1 if axis.mirror else 0]
        # Above and below; 0 where no wave gets far.
        self.indices = [float(np.sqrt(eps.real)) if is_clear(eps) else 0.0 for eps in ends]
        self._terms = list(self._overlap_terms(read))
        self._expansions: dict[float, list[Series]] = {}

    def power_density(self, theta: Floats, phi: Floats) -> Floats:
        """[s or p, θ, φ] in watts per steradian, or per radian if an axis has one cell."""
        density, cosines = np.zeros((2, len(theta), len(phi))), np.cos(theta)
        flat_um = [axis.length_um for axis in self._grid.axes if axis.n == 1]
        for index, upward in zip(self.indices, (True, False), strict=True):
            if index and self._terms and (chosen := (cosines > -1e-12) == upward).any():
                overlap = self._overlap(index, upward, np.abs(cosines[chosen]), phi)
                per_overlap = index * self.k0_per_um**2 / (32 * np.pi**2)
                if flat_um:
                    per_overlap = self.k0_per_um / (16 * np.pi * flat_um[0])
                density[:, chosen] = per_overlap * np.abs(overlap) ** 2 * UM**2 / ETA0
        return density

    def _overlap(self, index: float, upward: bool, cosines: Floats, phi: Floats) -> Complexes:
        solve = falling_waves if upward or self._stack.mirror else rising_waves
        waves, (u, v) = solve(self._stack, self.k0_per_um, cosines), cyclic_axes(self._normal)
        sines, cos, sin = np.sqrt(1 - cosines**2)[:, None], np.cos(phi), np.sin(phi)
        h_normal, e_normal = waves.normal
        # component -> (polarisation, profile along the normal, sign, its factor in φ)
        parts = {
            f"E{AXES[u]}": [(0, waves.v[0], -1, SIN), (1, waves.v[1], 1, COS)],
            f"E{AXES[v]}": [(0, waves.v[0], 1, COS), (1, waves.v[1], 1, SIN)],
            f"H{AXES[u]}": [(0, waves.i[0], -1, COS), (1, waves.i[1], -1, SIN)],
            f"H{AXES[v]}": [(0, waves.i[0], -1, SIN), (1, waves.i[1], 1, COS)],
            f"E{AXES[self._normal]}": [(1, e_normal, 1, ONE)],
            f"H{AXES[self._normal]}": [(0, h_normal, 1, ONE)],
        }
        series, first = self._series(index), self._grid.axes[self._normal].interior[0]
        gathered = np.zeros((2, 3, len(cosines), *series[0].shape), np.complex64)
        for term, own in zip(self._terms, series, strict=True):
            places = np.array(term.cells[self._normal]) - first
            for polarisation, profile, sign, factor in parts[term.component]:
                along = sign * profile[:, places].astype(np.complex64)
                gathered[polarisation, factor] += own.times(along)
        by_u, by_v = (
            np.ascontiguousarray(chebvander((sines * share).astype(np.float32), count - 1))
            for share, count in zip((cos, sin), series[0].shape, strict=True)
        )
        overlap = np.zeros((2, len(cosines), len(phi)), complex)
        for polarisation, factor in np.ndindex(2, 3):
            whole = gathered[polarisation, factor].view(np.float32)  # real and imaginary parts
            halfway = (by_u @ whole).reshape(*by_v.shape, 2)
            summed = (by_v[..., None, :] @ halfway).view(np.complex64)[..., 0, 0]
            overlap[polarisation] += summed * (cos, sin, 1)[factor]
        return overlap

    def _series(self, index: float) -> list[Series]:
        if index not in self._expansions:
            u, v = cyclic_axes(self._normal)
            waves = {
                a: wave_series(self._grid.axes[a], self._nodes[a], self.k0_per_um * index)
                for a in (u, v)
            }
            self._expansions[index] = [
                Series.of(
                    term.weights,
                    *(
                        waves[a][yee_offset(term.component, a)][
                            :, np.array(term.cells[a]) - self._nodes[a][0]
                        ]
                        for a in (u, v)
                    ),
                )
                for term in self._terms
            ]
        return self._expansions[index]

    def _overlap_terms(self, read: Reader) -> Iterator[_Term]:
        """∮ E × h' - E' × h, where the primed wave sits on the samples of the same cells."""
        order = (*cyclic_axes(self._normal), self._normal)
        for a, side, cells in faces(self._grid, self._nodes):
            b, c = cyclic_axes(a)
            for own, other, sign in ((b, c, side), (c, b, -side)):
                for letter, partner, unit in (("E", "H", 1.0), ("H", "E", ETA0)):
                    name = letter + AXES[own]
                    if (values := read(cells, name)).any():
                        x, y, z = (
                            np.ones(1) if n == a else self._lengths_um(n, yee_offset(name, n))
                            for n in range(3)
                        )
                        areas = np.einsum("i,j,k->ijk", x, y, z) * sign * unit
                        weights = (values * areas).astype(np.complex64).transpose(order)
                        yield _Term(partner + AXES[other], cells, weights)

    def _lengths_um(self, a: int, offset: float) -> Floats:
        """The box ends a quarter cell above its first and last nodes, and so closes exactly."""
        axis, (low, high) = self._grid.axes[a], self._nodes[a]
        lengths = lengths_um(axis, offset)[low : high + 1].copy()
        if axis.n > 1 and (offset or low or not axis.mirror):
            lengths[-1 if offset else 0] = 0
        return lengths
