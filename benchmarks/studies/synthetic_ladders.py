"""Seeded ladders with known limits, of kinds that no FDTD run supplied."""

from collections.abc import Callable
from typing import Any

import numpy as np

from yeeflow.schemas.arrays import Floats

Error = Callable[[Floats, np.random.Generator], Floats]


def _series(x: Floats, rng: np.random.Generator) -> Floats:
    return x**2 + rng.normal(0, 0.3) * x**4 + rng.normal(0, 0.05) * x**6


def _one_power(x: Floats, rng: np.random.Generator) -> Floats:
    return x ** rng.uniform(1, 4)


def _corner(x: Floats, rng: np.random.Generator) -> Floats:
    return x ** rng.uniform(1.1, 1.7) + rng.normal(0, 1) * x**2


def _first_and_second(x: Floats, rng: np.random.Generator) -> Floats:
    return rng.normal(0, 0.3) * x + x**2 * (1 + rng.normal(0, 0.02, len(x)))


def _snapped_faces(x: Floats, rng: np.random.Generator) -> Floats:
    faces = rng.uniform(5, 50, (3, 1))
    slips = (np.round(faces / x) * x - faces) * rng.normal(0, 1, (3, 1))
    return np.asarray(slips.sum(axis=0) + rng.normal(0, 0.5) * x**2)


def _fill_fractions(x: Floats, rng: np.random.Generator) -> Floats:
    fill = (rng.uniform(5, 50, (3, 1)) / x) % 1
    return np.asarray(x**2 * (1 + (fill * (1 - fill) * rng.normal(0, 2, (3, 1))).sum(axis=0)))


def _moving_resonance(x: Floats, rng: np.random.Generator) -> Floats:
    detuning, shift = rng.normal(0, 1), rng.uniform(0.3, 3)
    return 10 / (1 + (detuning + shift * x**2) ** 2) - 10 / (1 + detuning**2)


def _moving_fringe(x: Floats, rng: np.random.Generator) -> Floats:
    phase = rng.uniform(0, 2 * np.pi)
    return np.asarray(5 * (np.sin(phase + rng.uniform(0.2, 2) * x**2) - np.sin(phase)))


def _rounding_noise(x: Floats, rng: np.random.Generator) -> Floats:
    return x**2 + rng.normal(0, 10 ** rng.uniform(-4, -1.5), len(x))


FAMILIES: dict[str, Error] = {
    error.__name__.strip("_"): error
    for error in (
        _series,
        _one_power,
        _corner,
        _first_and_second,
        _snapped_faces,
        _fill_fractions,
        _moving_resonance,
        _moving_fringe,
        _rounding_noise,
    )
}


def synthetic_ladders(seed: int, per_family: int) -> list[dict[str, Any]]:
    """Ladders of seven rungs whose limit is 1, and whose first rung is a few percent off."""
    rng = np.random.default_rng(seed)
    ladders = []
    for family, error in FAMILIES.items():
        for index in range(per_family):
            x = np.cumprod([1, *(1 / rng.uniform(1.15, 1.5, 6))])
            values = 1 + 10 ** rng.uniform(-2.3, -1) * error(x, rng)
            name = f"{family}-{index}"
            ladders.append({"id": name, "family": family, "h_um": x, "values": values, "exact": 1})
    return ladders
