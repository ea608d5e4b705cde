"""Maxwell's equations on a cross-section of the Yee grid, for fields that go as exp(iβw).

With e = (Eu, Ev), h = eta0·(Hv, -Hu) on the same samples, and d = D/eps0, so that e = K·d:

    β·e = k·h + grad(Kw·div h)/k        β·h = k·d - rot(curl e)/k

A bend enters as the equivalent straight medium: eps and mu times diag(s, s, 1/s), s = r/R.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from yeeflow.photonics.modes.line import Line
from yeeflow.photonics.modes.plane import Plane, Sparse, Window
from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.constants import C0, UM

OFFSETS = ((0.5, 0.0), (0.0, 0.5), (0.0, 0.0), (0.5, 0.5))  # of Eu, Ev, Ew and Hw, along u and v
CANCELLED = 1e-13  # of the largest entry: terms that cancel in a uniform medium leave this


@dataclass(frozen=True)
class Bend:
    """The guide at `center_um` curves about a point that lies `radius_um` below it on an axis."""

    along: int  # 0 for u, 1 for v
    center_um: float
    radius_um: float  # negative if that point lies above


@dataclass(frozen=True)
class Section:
    """Vectors hold both components of e, h or d, each as [u, v] flattened."""

    plane: Plane
    window: Window
    bend: Bend | None = None

    @cached_property
    def lines(self) -> tuple[Line, Line]:
        radiates = self.bend is not None
        wavelength_um = C0 / self.plane.freq_hz / UM
        u, v = (
            Line(axis, span, wavelength_um if radiates and axis.layers else 0.0)
            for axis, span in zip(self.plane.axes, self.window, strict=True)
        )
        return u, v

    @property
    def shape(self) -> tuple[int, int, int]:
        return 2, len(self.lines[0]), len(self.lines[1])

    @property
    def inside(self) -> tuple[slice, slice, slice]:
        """Picks the window from the plane's arrays."""
        return slice(None), slice(*self.window[0]), slice(*self.window[1])

    @property
    def images(self) -> int:
        """How many copies of the window the mirrors that it reaches make."""
        return int(2 ** sum(line.mirror != 0 for line in self.lines))

    @property
    def is_bloch(self) -> bool:
        return any(line.wraps and line.axis.bloch_k_per_um for line in self.lines)

    @cached_property
    def areas_um2(self) -> Complexes | Floats:
        u, v = self.lines
        return np.ravel([np.outer(u.lengths_um(a), v.lengths_um(b)) for a, b in OFFSETS[:2]])

    @cached_property
    def derivatives(self) -> tuple[Sparse, Sparse, Sparse, Sparse]:
        """grad, div, curl and rot."""
        (up_u, down_u), (up_v, down_v) = self._differences(0), self._differences(1)
        return (
            sparse.vstack([up_u, up_v], "csr"),
            sparse.hstack([down_u, down_v], "csr"),
            sparse.hstack([-up_v, up_u], "csr"),
            sparse.vstack([down_v, -down_u], "csr"),
        )

    @cached_property
    def radii(self) -> Complexes | Floats:
        """r/R at the samples of each of OFFSETS."""
        radii = np.ones((4, *self.shape[1:]))
        if bend := self.bend:
            line = self.lines[bend.along]
            places = np.array([line.stretched_positions_um(o[bend.along]) for o in OFFSETS])
            away = np.expand_dims(places - bend.center_um, 2 - bend.along)
            radii = radii + away / bend.radius_um
        return radii.reshape(4, -1)

    def tail_of(self, vector: Complexes) -> float:
        """The strongest field at an open edge of the window, over the strongest of all."""
        size = np.abs(vector).reshape(self.shape).max(axis=0)
        # An electric wall pins the field on it, so look one sample in as well.
        edges = [
            size.take([end, 1 + 3 * end], axis=along, mode="wrap").max()
            for along, line in enumerate(self.lines)
            for end in line.open_ends
        ]
        return float(max(edges, default=0) / size.max())

    def at(self, freq_hz: float) -> Equations:
        u, v = self.lines
        free = np.array([np.outer(u.free(a), v.free(b)) for a, b in OFFSETS[:3]])
        inverse = self.plane.inverse_permittivity(freq_hz)[self.inside] * free
        inverse = (inverse if inverse.imag.any() else inverse.real).reshape(3, -1)
        loose, radii = free[:2].ravel(), self.radii
        couplings = _scaled(self._couplings, loose / radii[:2].ravel(), loose)
        across = couplings + _diagonal((inverse[:2] / radii[:2]).ravel())
        return Equations(self, math.tau * freq_hz / C0 * UM, across, inverse[2] * radii[2])

    def _differences(self, along: int) -> tuple[Sparse, Sparse]:
        """d/du or d/dv, from nodes to cells and from cells to nodes."""
        line, size = self.lines[along], math.prod(self.shape[1:])
        own = np.arange(size, dtype=np.int32).reshape(self.shape[1:])

        def stencil(shift: int, weights: Complexes | Floats) -> Sparse:
            """`weights` [sample, 2] are those of each sample and of its neighbour."""
            columns = np.stack([own, np.roll(own, -shift, along)], axis=-1)
            values = np.broadcast_to(np.expand_dims(weights, 1 - along), columns.shape)
            rows = np.arange(0, 2 * size + 1, 2, dtype=np.int32)
            matrix = sparse.csr_array((values.flatten(), columns.ravel(), rows), (size, size))
            matrix.sum_duplicates()  # a lone sample is its own neighbour
            matrix.eliminate_zeros()
            return matrix

        ahead = line.step_factors()
        behind, ones = np.roll(ahead, 1).conj(), np.ones(len(line))
        cells, nodes = (line.inverse_lengths_per_um(offset)[:, None] for offset in (0.5, 0.0))
        return (
            stencil(1, cells * np.column_stack([-ones, ahead])),
            stencil(-1, nodes * np.column_stack([ones, -behind])),
        )

    @cached_property
    def _couplings(self) -> Sparse:
        return self.plane.couplings(self.window)


@dataclass(frozen=True)
class Equations:
    """At one frequency: `operator`·d = β²·`across`·d."""

    section: Section
    k_per_um: float
    across: Sparse  # K
    along: Complexes | Floats  # Kw

    @cached_property
    def operator(self) -> Sparse:
        grad, div, curl, rot = self.section.derivatives
        mu, inverse_mu = self.section.radii[:2].ravel(), self.section.radii[3]
        turning = _scaled(rot, mu, inverse_mu) @ curl @ self.across
        spreading = _scaled(grad, np.ones(len(mu)), self.along) @ div
        matrix = _diagonal(self.k_per_um**2 * mu) - turning + spreading
        matrix.data[np.abs(matrix.data) < CANCELLED * np.abs(matrix.data).max()] = 0
        matrix.eliminate_zeros()
        return matrix

    def beta_h(self, d: Complexes) -> Complexes:
        _, _, curl, rot = self.section.derivatives
        turning = rot @ (self.section.radii[3] * (curl @ (self.across @ d)))
        return np.asarray(self.k_per_um * d - turning / self.k_per_um)

    def beta_squared(self, d: Complexes, h: Complexes | None = None) -> complex:
        """The Rayleigh quotient, whose error is of second order in that of the mode (d, h)."""
        grad, div, _, _ = self.section.derivatives
        own = self.beta_h(d)
        left = own if h is None else h
        left = (left.conj() if self.section.is_bloch else left) * self.section.areas_um2
        mu = self.section.radii[:2].ravel()
        image = self.k_per_um * mu * own + grad @ (self.along * (div @ d))
        return complex(left @ image / (left @ (self.across @ d)))


# On a line of a few hundred samples, SciPy's general diagonal matrices cost more than the solve.
def _diagonal(values: Complexes | Floats) -> Sparse:
    places = np.arange(len(values) + 1, dtype=np.int32)
    return sparse.csr_array((values, places[:-1], places))


def _scaled(matrix: Sparse, rows: NDArray[Any], columns: NDArray[Any]) -> Sparse:
    """diag(rows)·matrix·diag(columns), of a CSR matrix."""
    values = np.repeat(rows, np.diff(matrix.indptr)) * matrix.data * columns[matrix.indices]
    return sparse.csr_array((values, matrix.indices, matrix.indptr), matrix.shape)
