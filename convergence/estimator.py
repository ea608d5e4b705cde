"""`assess`: the limit of a mesh ladder, and an uncertainty meant to hold 95% of the time."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from yeeflow.convergence.error_models import PRIOR, Posterior, posterior
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.issues import YeeflowError

MIN_RUNGS = 4
MAX_RUNGS = 8  # coarser ones say little about the limit
MIN_SPAN = 1.4  # coarsest over finest cell size
MISS_RATE = 0.05
MARGIN = 1.05  # real scatter is neither Gaussian nor independent from rung to rung
DOUBT = 0.1  # share of the extrapolation that is never trusted: no list of models is complete
SPEEDING = 1.7  # growth of the slope per rung; such a tail's is 2 or more
ROUNDING = 1e-12  # relative differences below this are no signal
LIKELY_MODELS = 300


@dataclass(frozen=True)
class Assessment:
    """`value` and `uncertainty` are floats for a scalar ladder, and arrays for a spectrum."""

    value: Any
    uncertainty: Any  # None: the data support no claim, and `value` is the finest rung's
    order: float | None  # None where the differences follow no power of h
    reason: str


def assess(h: ArrayLike, values: ArrayLike, prior: Mapping[str, float] = PRIOR) -> Assessment:
    """Extrapolate `values` (one number or one spectrum per cell size `h`) to h = 0.

    The rungs may come in any order. A spectrum's bars hold at all its frequencies together.
    """
    sizes, table = _checked(h, values)
    scalar = table.ndim == 1
    sizes, table = sizes[-MAX_RUNGS:], table.reshape(len(sizes), -1)[-MAX_RUNGS:]

    def shaped(row: Floats) -> Any:
        return float(row[0]) if scalar else row

    if objection := _objection(sizes, table):
        return Assessment(shaped(table[-1]), None, None, objection)
    spread, noise = np.ptp(table, axis=0), ROUNDING * np.abs(table).max(axis=0)
    moving = spread > noise
    value, uncertainty = table[-1].copy(), noise + spread
    if not moving.any():
        reason = "The value is the same on every rung, so the mesh does not affect it."
        return Assessment(shaped(value), shaped(uncertainty), None, reason)

    offsets = (table - table[-1])[:, moving] / spread[moving]
    miss_rate = MISS_RATE / _independent_columns(sizes, offsets)
    low, high = _interval(posterior(sizes, offsets, prior), miss_rate)
    value[moving] += spread[moving] * (low + high) / 2
    half_width = np.hypot(MARGIN * (high - low) / 2, DOUBT * (low + high) / 2)
    uncertainty[moving] = noise[moving] + spread[moving] * half_width
    order = _observed_order(sizes, offsets)
    trend = "scatter more than they drift" if order is None else f"converge at order {order:.1f}"
    return Assessment(shaped(value), shaped(uncertainty), order, f"{len(sizes)} rungs {trend}.")


def _checked(h: ArrayLike, values: ArrayLike) -> tuple[Floats, Floats]:
    """Cell sizes and values as arrays, coarse to fine."""
    fix = "Give distinct positive cell sizes, and one real number or equally long list for each."
    try:
        sizes, table = (np.asarray(a).astype(float, casting="same_kind") for a in (h, values))
    except (TypeError, ValueError) as error:
        message = f"h and values must be regular arrays of real numbers: {error}"
        raise YeeflowError("invalid-argument", message, fix) from None
    if sizes.ndim != 1 or table.ndim not in (1, 2) or len(sizes) != len(table) or not table.size:
        message = f"h has shape {sizes.shape} and values has shape {table.shape}."
        raise YeeflowError("invalid-argument", message, fix, path="values")
    if not (np.isfinite(sizes) & (sizes > 0)).all() or len(set(sizes)) < len(sizes):
        raise YeeflowError("invalid-argument", f"h is {sizes.tolist()}.", fix, path="h")
    coarse_first = np.argsort(-sizes)
    return sizes[coarse_first], table[coarse_first]


def _objection(sizes: Floats, table: Floats) -> str | None:
    if not np.isfinite(table).all():
        return "A rung's value is not finite."
    if len(sizes) < MIN_RUNGS:
        return f"An error bar needs at least {MIN_RUNGS} rungs, and there are {len(sizes)}."
    if not MIN_SPAN <= sizes[0] / sizes[-1] <= 1e6:
        return f"The cell sizes span a factor of {sizes[0] / sizes[-1]:.3g}, not {MIN_SPAN} to 1e6."
    steps = np.diff(table, axis=0)
    slopes = np.abs(steps / np.diff(np.log(sizes))[:, None])
    one_way = np.abs(np.sign(steps).sum(axis=0)) == len(steps)
    unabated = (slopes[-1] > 0.9 * slopes.max(axis=0)) & (slopes[-2] > 0.9 * slopes[0])
    drifting = one_way & unabated & (np.ptp(table, axis=0) > ROUNDING * np.abs(table[-1]))
    if drifting.mean() > 0.5:
        return "The value drifts one way without slowing down: no limit is in sight."
    # The tail of a narrow resonance looks small until the mesh brings its peak nearer.
    speeding = (slopes[-2:] > SPEEDING * slopes[-3:-1]).all(axis=0)
    speeding &= (np.abs(np.sign(steps[-3:]).sum(axis=0)) == 3) & (slopes[-1] == slopes.max(axis=0))
    if (speeding & (np.abs(steps[-1]) > 1e-5 * np.abs(table[-1]))).any():
        return "A value changes faster with each rung, as when a resonance draws near."
    return None


def _independent_columns(sizes: Floats, offsets: Floats) -> float:
    """How many separate chances a spectrum has to leave its bars.

    By the tube formula, that grows with the length of the path which the direction of the
    residuals traces from one frequency to the next. Unrelated columns count one each.
    """
    x2 = (sizes / sizes[-1]) ** 2
    trend = np.column_stack([1 / x2, np.ones_like(x2)])
    scaled = offsets / x2[:, None]
    residuals = scaled - trend @ np.linalg.lstsq(trend, scaled)[0]
    directions = residuals / (np.linalg.norm(residuals, axis=0) + ROUNDING)
    cosines = np.abs((directions[:, 1:] * directions[:, :-1]).sum(axis=0))
    cosines[np.linalg.norm(residuals[:, 1:], axis=0) < 1e3 * ROUNDING] = 1
    return float(1 + np.minimum(np.arccos(np.minimum(cosines, 1)) / (np.pi / 4), 1).sum())


def _interval(laws: Posterior, miss_rate: float) -> tuple[Floats, Floats]:
    """The central interval of each column's mixture, by bisection."""
    likely = np.argsort(-laws.log_weight, axis=0)[:LIKELY_MODELS]
    log_weight, centre, scale = (
        np.take_along_axis(array, likely, axis=0)
        for array in (laws.log_weight, laws.centre, laws.scale * np.sqrt(laws.degrees))
    )
    weight = np.exp(log_weight - log_weight[0])
    weight /= weight.sum(axis=0)
    # In the angle arctan(t/sqrt(ν)), Student's density is cos^(ν-1).
    angles = np.linspace(-np.pi / 2, np.pi / 2, 2001)
    student = np.append(0, np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (laws.degrees - 1)))
    tails = student[-1] * np.array([miss_rate / 2, 1 - miss_rate / 2])[:, None]
    reach = (np.abs(centre) + scale).max(axis=0) / miss_rate**0.5
    low, high = -np.tile(reach, (2, 1)), np.tile(reach, (2, 1))
    for _ in range(36):
        middle = (low + high) / 2
        cumulative = np.interp(np.arctan((middle[:, None, :] - centre) / scale), angles, student)
        below = (weight * cumulative).sum(axis=1) < tails
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    return low[0], high[1]


def _observed_order(sizes: Floats, offsets: Floats) -> float | None:
    """The p of the best fit limit + c·h^p, or None if no p explains the ladder."""
    x = sizes / sizes[-1]
    orders = np.arange(0.3, 6, 0.02)
    powers = x ** orders[:, None]
    weight = 1 / x**2 / np.sum(1 / x**2)
    powers -= (powers @ weight)[:, None]
    centred = offsets - weight @ offsets
    explained = ((powers * weight) @ centred) ** 2 / np.outer(
        powers**2 @ weight, weight @ centred**2
    )
    typical = np.median(explained, axis=1)
    best = int(np.argmax(typical))
    return (
        round(float(orders[best]), 2)
        if typical[best] > 0.9 and 0 < best < len(orders) - 1
        else None
    )
