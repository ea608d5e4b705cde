"""The complex index n + ik of a material, over the wavelengths that its data cover."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.issues import YeeflowError

Curve = Callable[[Floats], Floats]
RANGE_SLACK = 1e-6  # the library holds wavelengths as float32
NOISE_K = 1e-4  # measured k may dip this far below zero
MAX_INDEX = 1e6


@dataclass(frozen=True, eq=False)
class Dispersion:
    name: str
    source: str
    range_um: tuple[float, float]
    n: Curve
    k: Curve = np.zeros_like
    knots_um: Floats = field(default_factory=lambda: np.empty(0))  # where it was measured

    def index(self, wavelength_um: ArrayLike) -> Complexes:
        wavelengths = np.asarray(wavelength_um, float)
        return np.asarray(self.n(wavelengths) + 1j * np.maximum(self.k(wavelengths), 0))

    def covers(self, low_um: float, high_um: float) -> bool:
        first, last = self.range_um
        return first * (1 - RANGE_SLACK) <= low_um and high_um <= last * (1 + RANGE_SLACK)


def interpolated(wavelengths_um: Floats, values: Floats) -> Curve:
    """Linear in wavelength, as refractiveindex.info has it."""
    order = np.argsort(wavelengths_um, kind="stable")
    return cast(Curve, partial(np.interp, xp=wavelengths_um[order], fp=values[order]))


def span_text(low_um: float, high_um: float) -> str:
    return f"{low_um:.5g} µm" if low_um == high_um else f"{low_um:.5g} to {high_um:.5g} µm"


def table_of(
    wavelengths_um: Sequence[float] | Floats,
    n: Sequence[float] | Floats,
    k: Sequence[float] | Floats | None = None,
    name: str = "the table",
) -> Dispersion:
    """A material from rows in any order."""
    return tabulated(name, (wavelengths_um, n), None if k is None else (wavelengths_um, k))


def tabulated(
    name: str, n: tuple[ArrayLike, ArrayLike], k: tuple[ArrayLike, ArrayLike] | None
) -> Dispersion:
    """A material from (wavelengths in µm, values) of n and of k."""
    columns = [_column(name, "n", *n)] + ([_column(name, "k", *k)] if k else [])
    low, high = max(c[0].min() for c in columns), min(c[0].max() for c in columns)
    if low >= high:
        raise _bad_table(name, "n and k share no range of wavelengths")
    curves = [interpolated(*column) for column in columns]
    knots = np.unique(np.concatenate([column[0] for column in columns]))
    k_curve = curves[1] if k else np.zeros_like
    return Dispersion(name, name, (float(low), float(high)), curves[0], k_curve, knots)


def _column(name: str, key: str, where: ArrayLike, what: ArrayLike) -> tuple[Floats, Floats]:
    wavelengths, values = np.asarray(where, float), np.asarray(what, float)
    if wavelengths.ndim != 1 or wavelengths.shape != values.shape:
        raise _bad_table(name, f"{wavelengths.size} wavelengths have {values.size} values of {key}")
    if len(np.unique(wavelengths)) < 2:
        raise _bad_table(name, f"{key} needs two or more wavelengths")
    if (wrong := ~((wavelengths > 1e-9) & (wavelengths < 1e12))).any():
        raise _bad_table(name, f"{wavelengths[wrong][0]:g} µm is not a wavelength of light")
    if (wrong := ~((values > (0 if key == "n" else -NOISE_K)) & (values < MAX_INDEX))).any():
        problem = f"{key} is {values[wrong][0]:g} at {wavelengths[wrong][0]:g} µm"
        fix = "Give n above 0, and k of 0 or more for loss: drop its sign if you write n − ik."
        raise _bad_table(name, problem, fix)
    order = np.argsort(wavelengths, kind="stable")
    wavelengths, values = wavelengths[order], values[order]
    if (clash := (np.diff(wavelengths) == 0) & (np.diff(values) != 0)).any():
        problem = f"{key} has two values at {wavelengths[1:][clash][0]:g} µm"
        raise _bad_table(name, problem, "Keep one row for each wavelength.")
    return wavelengths, values


def _bad_table(name: str, problem: str, fix: str | None = None) -> YeeflowError:
    return YeeflowError("table-unreadable", f"In {name}, {problem}.", fix)
