"""Far fields from the samples on a closed box, by reciprocity.

What leaves in a direction is the overlap of the box's fields with the wave that comes in from that
direction. That wave obeys the grid's own equations, layers included, so the far field's power is
the flux, and does not depend on the box. Along the layers it is a smooth function of the wave
number, so a few Chebyshev terms stand for all directions.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from yeeflow.photonics.metrics.base import unsupported
from yeeflow.photonics.metrics.fields.regions import Cells, lengths_um, with_range
from yeeflow.photonics.metrics.fields.sampled_media import is_clear, vacuum_k_per_um
from yeeflow.photonics.metrics.fields.stack_waves import Line, falling_waves, rising_waves
from yeeflow.photonics.metrics.fields.surroundings import Nodes, Surroundings
from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.constants import ETA0, UM
from yeeflow.schemas.grid import AXES, Axis, Grid, cyclic_axes, yee_offset

MAX_HALF_TURN = 0.75  # the sine of the phase in half a cell: about 4 cells per wavelength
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
        self._k0 = vacuum_k_per_um(around.grid, freq_hz)
        axis = around.grid.axes[normal]
        along, across = (np.where(is_clear(e), e.real, e) for e in around.line(normal, freq_hz))
        self._line = Line(axis.widths_um[slice(*axis.interior)], along, across, axis.mirror)
        ends = along[-1], along[-1 if axis.mirror else 0]
        # Above and below; 0 where no wave gets far.
        self.indices = [float(np.sqrt(eps.real)) if is_clear(eps) else 0.0 for eps in ends]
        self._terms = list(self._overlap_terms(read))

    @property
    def size(self) -> float:
        """k·R of the unfolded box, which bounds how fast the pattern varies."""
        spans = [
            (axis.node_um(high) - axis.node_um(low)) * (1 + abs(axis.mirror)) * (axis.n > 1)
            for axis, (low, high) in zip(self._grid.axes, self._nodes, strict=True)
        ]
        return float(self._k0 * max(self.indices) * np.linalg.norm(spans) / 2)

    def power_density(self, theta: Floats, phi: Floats) -> Floats:
        """[s or p, θ, φ] in watts per steradian, or per radian if an axis has one cell."""
        density, cosines = np.zeros((2, len(theta), len(phi))), np.cos(theta)
        flat_um = [axis.length_um for axis in self._grid.axes if axis.n == 1]
        for index, upward in zip(self.indices, (True, False), strict=True):
            if index and (chosen := (cosines > -1e-12) == upward).any():
                overlap = self._overlap(index, upward, np.abs(cosines[chosen]), phi)
                per_overlap = index * self._k0**2 / (32 * np.pi**2)
                if flat_um:
                    per_overlap = self._k0 / (16 * np.pi * flat_um[0])
                density[:, chosen] = per_overlap * np.abs(overlap) ** 2 * UM**2 / ETA0
        return density

    def _overlap(self, index: float, upward: bool, cosines: Floats, phi: Floats) -> Complexes:
        solve = falling_waves if upward or self._line.mirror else rising_waves
        waves, (u, v) = solve(self._line, self._k0, cosines), cyclic_axes(self._normal)
        sines, cos, sin = np.sqrt(1 - cosines**2)[:, None], np.cos(phi), np.sin(phi)
        across = {
            a: _Across(self._grid.axes[a], self._nodes[a], self._k0 * index, sines * share)
            for a, share in ((u, cos), (v, sin))
        }
        one, (h_normal, e_normal) = np.ones(len(phi)), waves.normal
        # component -> (polarisation, profile along the normal, factor in φ)
        parts = {
            f"E{AXES[u]}": [(0, waves.v[0], -sin), (1, waves.v[1], cos)],
            f"E{AXES[v]}": [(0, waves.v[0], cos), (1, waves.v[1], sin)],
            f"H{AXES[u]}": [(0, waves.i[0], -cos), (1, waves.i[1], -sin)],
            f"H{AXES[v]}": [(0, waves.i[0], -sin), (1, waves.i[1], cos)],
            f"E{AXES[self._normal]}": [(1, e_normal, one)],
            f"H{AXES[self._normal]}": [(0, h_normal, one)],
        }
        overlap = np.zeros((2, len(cosines), len(phi)), complex)
        first = self._grid.axes[self._normal].interior[0]
        for term in self._terms:
            (by_u, of_u), (by_v, of_v) = (
                across[a].factors(term.cells[a], yee_offset(term.component, a)) for a in (u, v)
            )
            short = np.einsum("mi,nj,ijk->kmn", of_u, of_v, term.weights, optimize=True)
            places = np.array(term.cells[self._normal]) - first
            if len(places) == 1:
                summed = np.einsum("tpn,tpn->tp", _times(by_u, short[0]), by_v)
            for polarisation, profile, factor in parts[term.component]:
                if len(places) == 1:
                    overlap[polarisation] += factor * profile[:, places] * summed
                else:
                    each = np.tensordot(profile[:, places].astype(np.complex64), short, 1)
                    left, right = (by_u, by_v) if short.shape[2] == 1 else (by_v, by_u)
                    each = each if short.shape[2] == 1 else each.swapaxes(1, 2)
                    overlap[polarisation] += factor * (_times(left, each) * right).sum(axis=-1)
        return overlap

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


class _Across:
    """The incoming wave along one axis of the layers, as by[θ, φ, term]·of[term, sample]."""

    def __init__(self, axis: Axis, nodes: tuple[int, int], k_per_um: float, shares: Floats) -> None:
        self._axis, self._low = axis, nodes[0]
        if axis.n == 1:
            self._by = np.ones((*shares.shape, 1), np.float32)
            self._of = dict.fromkeys((0.0, 0.5), np.ones((1, 1), np.complex64))
            return
        widths = axis.widths_um[nodes[0] : nodes[1] + 1]
        if k_per_um * widths.max() / 2 > MAX_HALF_TURN:
            message = f"The cells along {axis.name} are too wide to carry a wave to the far field."
            raise unsupported(message, "Use at least 10 cells per wavelength.", "grid")
        reach = 1.2 * k_per_um * widths.sum() / (1 if axis.mirror else 2)
        points = chebpts1(int(reach + 4 * reach ** (1 / 3) + 8))
        half = np.arcsin(np.outer(points, k_per_um * widths / 2))
        turns = 2 * half.cumsum(axis=1) - 2 * half
        turns -= 0 if axis.mirror else turns[:, -1:] / 2
        cosines = np.cos(half)
        at_nodes = (cosines + np.hstack([cosines[:, :1], cosines[:, :-1]])) / 2
        self._by = chebvander(shares.astype(np.float32), len(points) - 1).copy()
        self._of, to_terms = {}, np.linalg.inv(chebvander(points, len(points) - 1))
        for offset, phases, flux in ((0.0, turns, at_nodes), (0.5, turns + half, cosines)):
            parity = axis.mirror * (-1 if offset else 1)
            wave = (np.exp(-1j * phases) + parity * np.exp(1j * phases)) / np.sqrt(flux)
            self._of[offset] = (to_terms @ wave).astype(np.complex64)

    def factors(self, cells: range, offset: float) -> tuple[Complexes, Complexes]:
        of = self._of[offset][:, cells.start - self._low : cells.stop - self._low]
        if len(cells) == 1:
            return _times(self._by, of), np.ones((1, 1), np.complex64)
        return self._by, of  # type: ignore[return-value]


def _times(left: Complexes, right: Complexes) -> Complexes:
    """A matrix product that does not turn a real left side into a complex one."""
    if np.iscomplexobj(left):
        return left @ right
    return np.asarray(left @ np.ascontiguousarray(right).view(np.float32)).view(np.complex64)
