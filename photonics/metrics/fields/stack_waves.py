"""Plane waves that fall on flat layers, solved on the grid's own line of cells.

Along the normal, V on the nodes and I in the cells obey dV = i·k0·Z·I and dI = i·k0·Y·V. With t
along the tilt, s = normal × t and h = eta0·H: an s wave has V = E_s and I = -h_t, and a p wave
has V = E_t and I = h_s. Arrays are [s or p, angle, place].
"""

from dataclasses import dataclass

import numpy as np

from yeeflow.schemas.arrays import Complexes, Floats

GRAZING = 1e-5  # the least cosine: a wave exactly along the layers has no amplitude to speak of


@dataclass(frozen=True)
class Stack:
    """As many nodes as cells, each node below its cell. `mirror` is a wall on the first node."""

    widths_um: Floats
    eps_along: Complexes
    eps_across: Complexes
    mirror: int = 0

    def flipped(self) -> "Stack":
        """From the other end; the closing node takes the medium of the one before it."""
        along = np.append(self.eps_along[1:], self.eps_along[-1])
        return Stack(self.widths_um[::-1], along[::-1], self.eps_across[::-1])


@dataclass(frozen=True)
class StackWaves:
    """`normal` is h along the normal for s, on the nodes, and E along it for p, in the cells."""

    v: Complexes  # with the closing node
    i: Complexes
    normal: tuple[Complexes, Complexes]


def falling_waves(stack: Stack, k0_per_um: float, cosines: Floats) -> StackWaves:
    """Waves that come in from the high end with unit E, at these angles to the normal."""
    index, cosines = np.sqrt(stack.eps_along[-1].real), np.maximum(cosines, GRAZING)
    tilt_squared = (index**2 * (1 - cosines**2))[:, None]
    ones = np.ones((len(cosines), len(stack.widths_um)))
    z = np.stack([ones, 1 - tilt_squared / stack.eps_across])
    y = np.stack([stack.eps_along - tilt_squared, ones * stack.eps_along])
    duals_um = np.convolve(stack.widths_um, [0.5, 0.5])[:-1]
    series, shunt = 1j * k0_per_um * stack.widths_um * z, 1j * k0_per_um * duals_um * y

    v, i = _at_the_far_end(stack, k0_per_um, y[0, :, 0], shunt[..., 0])
    vs, currents, growth = [v], [i], [np.zeros(v.shape)]
    for k in range(len(stack.widths_um)):
        v = v + series[..., k] * i
        i = i + shunt[..., k + 1] * v if k + 1 < len(stack.widths_um) else i
        size = np.abs(v) + np.abs(i)  # metals would overflow
        v, i = v / size, i / size
        vs.append(v)
        currents.append(i)
        growth.append(growth[-1] + np.log(size))

    half = np.exp(1j * np.arcsin(k0_per_um * index * cosines * stack.widths_um[-1] / 2))
    admittance = index * np.stack([cosines, 1 / cosines])
    incoming = (v / half - i / admittance) / (2 * half.real)
    # A wave's flux on the grid carries the cosine of its half turn.
    wanted = np.stack([np.ones(len(cosines)), cosines]) / np.sqrt(half.real)
    scale = (wanted / incoming)[..., None] * np.exp(np.stack(growth, -1) - growth[-1][..., None])
    v, i = np.stack(vs, -1) * scale, (np.stack(currents, -1) * scale)[..., :-1]
    tilt = -np.sqrt(tilt_squared)
    return StackWaves(v, i, (tilt * v[0], -tilt * i[1] / stack.eps_across))


def rising_waves(stack: Stack, k0_per_um: float, cosines: Floats) -> StackWaves:
    """The same from the low end."""
    waves = falling_waves(stack.flipped(), k0_per_um, cosines)
    h, e = waves.normal
    return StackWaves(waves.v[..., ::-1], -waves.i[..., ::-1], (h[:, ::-1], -e[:, ::-1]))


def _at_the_far_end(
    stack: Stack, k0_per_um: float, kappa_squared: Complexes, shunt: Complexes
) -> tuple[Complexes, Complexes]:
    """V on the first node and I in the first cell, up to a factor: a wall, or a leaving wave."""
    ones = np.ones(shunt.shape, complex)
    if stack.mirror:
        return (ones, shunt) if stack.mirror > 0 else (0 * ones, ones)
    kappa = np.sqrt(kappa_squared + 0j)
    sine = k0_per_um * kappa * stack.widths_um[0] / 2
    cosine = np.sqrt(1 - sine**2)
    lag = np.where(np.abs(sine) < 1, cosine - 1j * sine, -2j * sine)  # else opaque: any will do
    return np.stack([ones[0], kappa / stack.eps_along[0]]), -lag * np.stack([kappa, ones[0]])
