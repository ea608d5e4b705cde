"""A wave along flat layers as a Chebyshev series in its wave number."""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from yeeflow.photonics.metrics.base import unsupported
from yeeflow.schemas.arrays import Complexes
from yeeflow.schemas.grid import Axis

MAX_HALF_TURN = 0.75  # the sine of the phase in half a cell: about 4 cells per wavelength


@dataclass(frozen=True)
class Series:
    """A term's Chebyshev coefficients [normal, u, v]. A side face's have a factor to spare."""

    core: Complexes
    factor: Complexes

    @classmethod
    def of(cls, weights: Complexes, along_u: Complexes, along_v: Complexes) -> "Series":
        core = weights.transpose(2, 0, 1)
        factor: Complexes = np.ones((1, 1), np.complex64)
        if weights.shape[0] == 1:
            factor = along_u
        else:
            core = along_u @ core
        if weights.shape[1] == 1:
            return cls(np.ascontiguousarray(core), factor * along_v.T)
        return cls(np.tensordot(core, along_v.T, 1), factor)

    @property
    def shape(self) -> tuple[int, ...]:
        return np.broadcast_shapes(self.core.shape[1:], self.factor.shape)

    def times(self, profile: Complexes) -> Complexes:
        """[θ, u, v], from the wave along the normal as [θ, normal]."""
        return np.asarray(np.tensordot(profile, self.core, 1) * self.factor)


def wave_series(axis: Axis, nodes: tuple[int, int], k_per_um: float) -> dict[float, Complexes]:
    """By Yee offset: the incoming wave along an axis of the layers, as [Chebyshev term, sample].

    The series is in the share of k that lies along the axis. A mirror adds the wave's image.
    """
    if axis.n == 1:
        return dict.fromkeys((0.0, 0.5), np.ones((1, 1), np.complex64))
    widths = axis.widths_um[nodes[0] : nodes[1] + 1]
    if k_per_um * widths.max() / 2 > MAX_HALF_TURN:
        message = f"The cells along {axis.name} are too wide to carry a wave to the far field."
        raise unsupported(message, "Use at least 10 cells per wavelength.", "grid")
    reach = 2 * np.arcsin(k_per_um * widths / 2).sum() / (1 if axis.mirror else 2)
    points = chebpts1(int(reach + 4 * reach ** (1 / 3) + 8))
    half = np.arcsin(np.outer(points, k_per_um * widths / 2))
    turns = 2 * half.cumsum(axis=1) - 2 * half
    turns -= 0 if axis.mirror else turns[:, -1:] / 2
    cosines = np.cos(half)
    at_nodes = (cosines + np.hstack([cosines[:, :1], cosines[:, :-1]])) / 2
    waves, to_terms = {}, np.linalg.inv(chebvander(points, len(points) - 1))
    for offset, phases, flux in ((0.0, turns, at_nodes), (0.5, turns + half, cosines)):
        wave = np.exp(-1j * phases) / np.sqrt(flux)
        wave += axis.mirror * (-1 if offset else 1) * wave.conj()
        waves[offset] = (to_terms @ wave).astype(np.complex64)
    return waves
