"""One diffraction order of the fields on a plane across a periodic cell."""

from __future__ import annotations

import cmath
import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from yeeflow.photonics.metrics.fields.incidence import seen_k_per_um
from yeeflow.photonics.metrics.fields.regions import lengths_um
from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.constants import ETA0, UM
from yeeflow.schemas.grid import AXES, Axis, Grid, cyclic_axes, yee_offset


@dataclass(frozen=True)
class OrderWave:
    """A plane wave that travels toward `side` of the normal, in a medium of this permittivity.

    With t its direction along the plane, E = s·(normal × t) + p·(cosθ·t - side·sinθ·normal).
    """

    normal: int
    side: int
    k0_per_um: float
    permittivity: complex
    tilt_per_um: tuple[float, float]  # along the cyclic axes
    s: complex = 0
    p: complex = 0

    @property
    def index(self) -> complex:
        return cmath.sqrt(self.permittivity)

    @property
    def sine(self) -> complex:
        return math.hypot(*self.tilt_per_um) / (self.k0_per_um * self.index)

    @property
    def cosine(self) -> complex:
        squared = self.permittivity - (math.hypot(*self.tilt_per_um) / self.k0_per_um) ** 2
        return cmath.sqrt(squared + 0j) / self.index

    @property
    def travels(self) -> bool:
        return math.hypot(*self.tilt_per_um) < self.k0_per_um * self.index.real

    @property
    def heading(self) -> tuple[float, float]:
        """t along the cyclic axes. At normal incidence it is the first of them."""
        u, v = self.tilt_per_um
        return (u / size, v / size) if (size := math.hypot(u, v)) else (1.0, 0.0)

    @property
    def k_along_per_um(self) -> complex:
        return self.k0_per_um * self.index * self.cosine

    def half_turn(self, cell_um: float) -> complex:
        """The phase that it gains in half a cell."""
        return cmath.asin(self.k_along_per_um * cell_um / 2)

    def turn(self, nodes_um: Floats, start_um: float, stop_um: float) -> complex:
        """The phase that it gains on the grid from one place along the normal to another."""
        widths = np.diff(nodes_um)
        per_um = 2 * np.arcsin(self.k_along_per_um * widths / 2) / widths
        crossed = np.diff(np.clip(nodes_um, min(start_um, stop_um), max(start_um, stop_um)))
        return complex(self.side * np.sign(stop_um - start_um) * (per_um @ crossed))

    def component(self, name: str) -> complex:
        """s, p, x, y, z, or a helicity: `left` turns counter-clockwise about the direction."""
        if name in ("left", "right"):
            return (self.p - (1j if name == "left" else -1j) * self.side * self.s) / math.sqrt(2)
        if name in ("s", "p"):
            return self.s if name == "s" else self.p
        (u, v), along = self.heading, self.p * self.cosine
        parts = -self.side * self.p * self.sine, along * u - self.s * v, along * v + self.s * u
        return parts[(AXES.index(name) - self.normal) % 3]

    def intensity_w_per_um2(self, cell_um: float) -> float:
        """What a flux plane reads of it, per area of that plane."""
        half = cmath.exp(1j * self.half_turn(cell_um))
        s = abs(self.s) ** 2 * self.index * self.cosine * half
        p = abs(self.p) ** 2 * self.index * self.cosine.conjugate() * half
        return (s + p).real * UM**2 / (2 * ETA0) * self.travels


def wall_parity(axis: Axis) -> int:
    """Like walls on both faces make half a period: -1 if electric, +1 if magnetic, else 0."""
    high = {"pec": -1, "pmc": 1}.get(axis.boundary, 0)
    return high if axis.mirror in (0, high) else 0


def period_um(axis: Axis) -> float:
    return axis.length_um * (1 + abs(wall_parity(axis)))


def order_k_per_um(grid: Grid, orders: Mapping[int, int]) -> dict[int, float]:
    return {
        a: grid.axes[a].bloch_k_per_um + math.tau * order / period_um(grid.axes[a])
        for a, order in orders.items()
    }


def order_tilt_per_um(grid: Grid, normal: int, orders: Mapping[int, int]) -> tuple[float, float]:
    """An order that the mesh cannot hold keeps its true wave number, so that it never aliases."""
    k = order_k_per_um(grid, orders)
    u, v = (
        seen_k_per_um(grid.axes[a], k[a])
        if abs(k[a]) * grid.axes[a].length_um < math.pi * grid.axes[a].n
        else k[a]
        for a in cyclic_axes(normal)
    )
    return u, v


def fourier_part(
    values: Complexes, component: str, grid: Grid, orders: Mapping[int, int]
) -> Complexes:
    """The order's amplitude in a component [f, x, y, z], each sample taken at its own place."""
    for a, k in order_k_per_um(grid, orders).items():
        axis = grid.axes[a]
        weights = _fourier_weights_um(axis, yee_offset(component, a), k)
        if axis.mirror:  # the whole cell's low corner lies half a period behind it
            weights *= (-1) ** (orders[a] % 2)
        values = np.expand_dims(np.tensordot(values, weights / axis.length_um, (a + 1, 0)), a + 1)
    return values.ravel()


def _fourier_weights_um(axis: Axis, offset: float, k_per_um: float) -> Complexes:
    wave = np.exp(-1j * k_per_um * axis.positions_um(offset))
    if parity := wall_parity(axis) * (-1 if offset else 1):
        wave = (wave + parity * wave.conj()) / 2
    weights = lengths_um(axis, offset) * wave
    if parity > 0 and not offset:
        # The high wall's node is not recorded, but the field is even about it.
        wall = math.cos(k_per_um * axis.length_um) * axis.widths_um[-1] / 2
        weights[-2:] += wall * np.array([-1, 4]) / 3
    return np.asarray(weights)


def rotated(wave: OrderWave, parts: Mapping[str, complex], letter: str) -> tuple[complex, complex]:
    """The tangential E or H along t, and along normal × t."""
    first, second = (parts[letter + AXES[a]] for a in cyclic_axes(wave.normal))
    u, v = wave.heading
    return first * u + second * v, second * u - first * v


def amplitudes(
    wave: OrderWave, parts: Mapping[str, complex], letters: str, cell_um: float
) -> tuple[complex, complex]:
    """s and p on a node plane, from E there and H half a cell above.

    With both, a wave that runs the other way drops out. With one, there must be none.
    """
    half = cmath.exp(1j * wave.side * wave.half_turn(cell_um))
    (e_t, e_s), (h_t, h_s) = rotated(wave, parts, "E"), rotated(wave, parts, "H")
    per_h = wave.side * ETA0 / wave.index
    by_e = np.array([e_s, e_t / wave.cosine])
    by_h = np.array([-h_t * per_h / wave.cosine, h_s * per_h])
    s, p = {"E": by_e, "H": by_h / half, "EH": (by_e / half + by_h) / (half + 1 / half)}[letters]
    return complex(s), complex(p)
