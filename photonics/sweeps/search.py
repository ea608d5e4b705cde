"""Where the emulator puts the best point, and where a solve would help most."""

from collections.abc import Callable

import numpy as np
from scipy import stats
from scipy.spatial.distance import cdist

from yeeflow.photonics.sweeps.design import Goal, Point
from yeeflow.photonics.sweeps.emulator import Emulator
from yeeflow.photonics.sweeps.samples import Samples, loss
from yeeflow.schemas.arrays import Floats

CANDIDATES = 2048
SAME_POINT = 3e-4  # of a range: nothing is learnt nearer to a solved point than this
Cost = Callable[[Floats], Floats]


def predicted_best(samples: Samples, emulator: Emulator, goal: Goal) -> Point:
    """Of the places that meet a target, the one where the emulator is surest."""

    def cost(places: Floats) -> Floats:
        mean, sigma = emulator.trend(places)
        return loss(mean, goal) + (0 if isinstance(goal, str) else 0.1 * sigma)

    return samples.point_at(_lowest(cost, samples))


def next_point(samples: Samples, emulator: Emulator, goal: Goal | None) -> Point | None:
    """The greatest expected improvement; with no goal, the widest band. None if it is solved."""
    failed = [row.at for row in samples.sweep.rows if samples.metric not in row.readings]
    failed = [at for at in failed if not any(isinstance(at[n], str) for n in samples.names)]
    dead_ends = np.array([samples.place_of(at) for at in failed])

    def cost(places: Floats) -> Floats:
        mean, sigma = emulator.trend(places)
        gain = sigma if goal is None else _improvement(mean, sigma, goal, samples.y)
        if failed:  # keep away from where points fail
            gain = gain * (_distance(places, dead_ends) > _distance(places, samples.cube))
        return -gain

    point = samples.point_at(_lowest(cost, samples))
    place = samples.place_of(point)[None]
    return point if cost(place)[0] < 0 and _distance(place, samples.cube)[0] > SAME_POINT else None


def _distance(places: Floats, others: Floats) -> Floats:
    return np.asarray(cdist(places, others, "chebyshev").min(axis=1))


def _improvement(mean: Floats, sigma: Floats, goal: Goal, solved: Floats) -> Floats:
    best = float(loss(solved, goal).min())

    def shortfall(level: float, mean: Floats) -> Floats:
        """E[max(level - y, 0)]."""
        z = np.clip(level - mean, -30 * sigma, 30 * sigma) / sigma
        return np.asarray((level - mean) * stats.norm.cdf(z) + sigma * stats.norm.pdf(z))

    if isinstance(goal, str):
        return shortfall(best, loss(mean, goal))
    miss = loss(mean, goal)
    return shortfall(best, miss) - 2 * shortfall(0, miss) + shortfall(-best, miss)


def _lowest(cost: Cost, samples: Samples) -> Floats:
    """A spread of places over the cube, then ever tighter clouds round the best of them."""
    variables, random = len(samples.names), np.random.default_rng(0)
    spread = stats.qmc.Sobol(variables, seed=0).random(CANDIDATES)
    places = np.vstack([samples.cube, spread])
    best = places[cost(places).argmin()]
    for reach in np.geomspace(0.2, 1e-4, 12):
        cloud = best + reach * random.standard_normal((128, variables))
        places = np.vstack([best, cloud.clip(0, 1)])
        best = places[cost(places).argmin()]
    return np.asarray(best)
