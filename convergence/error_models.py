"""How a mesh error may depend on the cell size, and what a ladder says about each possibility.

With x = h / finest h, one model is

    value(x) = limit + s·(Σ_p size_p·a_p·x^p + scatter(x)·e(x)),

where the a_p and each rung's e are independent standard normals. The limit and log s have flat
priors, so nothing depends on units, and each model's posterior for the limit is a Student t.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from yeeflow.schemas.arrays import Floats

# Prior weights of the kinds of error. `benchmarks/studies/ladders.py` checks them.
PRIOR = {
    "clean": 0.15,  # faces on the grid: a power series in h²
    "smoothed": 0.31,  # faces inside cells: the same, with scatter of second order
    "staircase": 0.41,  # bias and scatter of first order
    "singular": 0.13,  # corners, or diagonal smoothing of curves: a smooth term of low order
}
STAIRCASE_PRIOR = {"staircase": 0.9, "singular": 0.1}
FIRST_ORDER_PRIOR = {"staircase": 0.3, "singular": 0.7}  # where a term in h is known to be there


@dataclass(frozen=True)
class Models:
    """One entry per model. Sizes are relative to the h² term on the finest rung."""

    kind: tuple[str, ...]
    low_order: Floats
    low_size: Floats
    first_order_scatter: Floats
    second_order_scatter: Floats
    bend: Floats  # the h⁴ term over the h² term on the coarsest rung


@dataclass(frozen=True)
class Posterior:
    """A mixture of Student t laws for each column of values; arrays are [model, column]."""

    log_weight: Floats
    centre: Floats
    scale: Floats
    degrees: int


@cache
def models() -> Models:
    faint, visible = np.geomspace(1e-4, 1e-2, 5), np.geomspace(0.02, 2, 7)
    rows = [("clean", 1.0, 0.0, 0.0, scatter) for scatter in faint]
    rows += [("smoothed", 1.0, 0.0, 0.0, scatter) for scatter in visible]
    rows += [
        ("staircase", 1.0, bias * scatter, scatter, 0.0)
        for scatter, bias in product(np.geomspace(0.15, 15, 6), (0.3, 1.5))
    ]
    rows += [
        ("singular", 1.0, size, 0.0, scatter * max(size, 1))
        for size, scatter in product((0.4, 1, 2.5, 10), (2e-3, 0.01, 0.03))
    ]
    rows += [
        ("singular", 4 / 3, size, 0.0, scatter * size)
        for size, scatter in product((3, 20), (2e-3, 0.03))
    ]
    bends = np.geomspace(0.01, 3, 6)
    kind, *numbers = zip(*[(*row, bend) for row in rows for bend in bends], strict=True)
    return Models(kind, *map(np.array, numbers))


def posterior(h: Floats, values: Floats, prior: Mapping[str, float]) -> Posterior:
    """`h` falls, and `values` is [rung, column], scaled to order one."""
    rungs = len(h)
    # QR of the factor gives the covariance's Cholesky factor without squaring its condition.
    lower = np.asarray(np.linalg.qr(_covariance_factor(h / h[-1]).mT, "r")).mT
    whiten = np.linalg.inv(lower)
    ones, data = whiten.sum(axis=2, keepdims=True), whiten @ values
    precision = (ones**2).sum(axis=1)
    centre = (ones * data).sum(axis=1) / precision
    misfit = ((data - ones * centre[:, None, :]) ** 2).sum(axis=1)
    kinds = models().kind
    share = {kind: prior.get(kind, 1e-300) / kinds.count(kind) for kind in set(kinds)}
    log_weight = (
        np.log([share[kind] for kind in kinds])[:, None]
        - np.log(np.abs(np.diagonal(lower, axis1=1, axis2=2))).sum(axis=1, keepdims=True)
        - np.log(precision) / 2
        - (rungs - 1) * np.log(misfit) / 2
    )
    return Posterior(log_weight, centre, np.sqrt(misfit / precision / (rungs - 1)), rungs - 1)


def _covariance_factor(ratios: Floats) -> Floats:
    """[model, rung, term]: the smooth terms, then one independent term for each rung."""
    m, x = models(), ratios[None, :]
    bend = m.bend[:, None] * (x / ratios[0]) ** 2
    low = m.low_size[:, None] * x ** m.low_order[:, None]
    leading = np.hypot(x**2, low)
    smooth = np.stack([low, x**2 + 0 * low, leading * bend, 0.5 * leading * bend**2], axis=2)
    scatter = np.sqrt(
        (m.first_order_scatter[:, None] * x) ** 2
        + (m.second_order_scatter[:, None] * x**2) ** 2
        + (0.2 * leading * bend**3) ** 2  # a rung far from the limit follows no series
    )
    return np.concatenate([smooth, scatter[:, :, None] * np.eye(len(ratios))], axis=2)
