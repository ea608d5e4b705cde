"""The far field's power between two polar angles."""

import math
from itertools import pairwise

import numpy as np
from numpy.polynomial.legendre import leggauss

from yeeflow.photonics.metrics.fields.far_box import FarBox
from yeeflow.photonics.metrics.fields.radiation import Radiation
from yeeflow.schemas.arrays import Floats

LAYERED_RTOL = 1e-4
DENSITIES = (0.5, 0.75, 1.5, 3, 6, 12, 24)  # of the polar angles, against what free space needs


def cone_power(radiation: Radiation, box: FarBox, low: float, high: float) -> tuple[Floats, Floats]:
    """Watts in s and p, and their error: layers may have leaky modes, which make narrow lobes."""
    if box.around.normal is None:
        return _summed(radiation, box, low, high, 1), np.zeros(2)
    sums = (_summed(radiation, box, low, high, density) for density in DENSITIES)
    for coarse, power in pairwise(sums):
        if (error := np.abs(power - coarse)).sum() <= LAYERED_RTOL * power.sum():
            break
    return power, error


def _summed(radiation: Radiation, box: FarBox, low: float, high: float, density: float) -> Floats:
    above, below = radiation.indices
    kinks = [math.pi / 2]
    if above and below and above != below:  # the critical angle, in the denser medium
        critical = math.asin(min(above / below, below / above))
        kinks.append(critical if above > below else math.pi - critical)
    edges = sorted({low, high, *(kink for kink in kinks if low < kink < high)})
    along, whole = (radiation.k0_per_um * max(above, below) * r for r in box.radii_um)
    pieces = [_nodes(*ends, whole, density) for ends in pairwise(edges)]
    theta, weights = np.concatenate(pieces, axis=1)
    if box.plane_phi is None:
        count = 2 * math.ceil(along + 2 * along ** (1 / 3)) + 6
        phi = np.arange(count) * math.tau / count
        weights = weights * np.sin(theta) * math.tau / count
    else:
        phi = box.plane_phi + np.array([0, math.pi])
    return np.asarray(radiation.power_density(theta, phi).sum(axis=2) @ weights)


def _nodes(low: float, high: float, size: float, density: float) -> Floats:
    """Gauss's nodes and weights, crowded toward the ends, where the pattern goes as a root."""
    points, weights = leggauss(math.ceil(density * (0.8 * size * (high - low) + 18)))
    half, turn = (high - low) / 2, points * math.pi / 2
    return np.stack([low + half * (1 + np.sin(turn)), weights * half * np.cos(turn) * math.pi / 2])
