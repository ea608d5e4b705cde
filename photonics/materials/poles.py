"""Passive, stable poles for a sampled index, with as few poles as the error allows.

For given poles, their strengths solve a non-negative least-squares problem, so the medium is
passive. Each pole's term includes the permittivity that it takes away at the Nyquist frequency,
so the medium is stable too. Poles are added one by one, and then all are moved to fit best.
Frequencies here are in units of the band's top.
"""

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from scipy.optimize import least_squares, nnls

from yeeflow.photonics.materials.target import Target
from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.constants import EPS0
from yeeflow.schemas.wire import DrudePole, LorentzPole, Medium
from yeeflow.schemas.wire.media import MAX_POLES

LOWEST_PERMITTIVITY = 1.001  # at the Nyquist frequency: stable at any Courant number up to 1
NYQUIST_SHARE = 0.9  # of 1/(π·dt), above which a pole is unstable
WORTHWHILE = 0.75  # more poles must cut the misfit to this share
# A lossless pole that the pulse reaches rings for ever, so the first tries keep well clear of the
# band. Each has the ratios that it leaves free above and below the band, and its most poles.
LOSSLESS_TRIES = ((2.0, math.inf, 1), (2.0, 4.0, MAX_POLES), (1.05, 1.05, MAX_POLES))
STARTS = 3
MAX_WIDTH = 100.0
DAMPED_WIDTH = 0.03
DAMPED_REACH = 1.25  # a pulse has little power above this


class Pole(NamedTuple):
    """`values` are the logarithms of its free numbers, which lie between `low` and `high`."""

    kind: Literal["lossless", "lorentz", "drude"]
    values: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]


def fit_poles(target: Target, dt_s: float) -> Medium:
    problem = _Problem(target, dt_s)
    best = target.constant()
    least = target.misfit(best)
    for above, below, most in LOSSLESS_TRIES if target.lossless else [(1.0, 1.0, MAX_POLES)]:
        candidates = list(problem.candidates(above, below))
        poles: list[Pole] = []
        idle = 0
        while least > 1 and len(poles) < most and idle < 2 and candidates:
            poles = problem.with_one_more(poles, candidates)
            medium = problem.medium(poles)
            misfit = target.misfit(medium)
            idle += 1
            if misfit <= max(1, WORTHWHILE * least):
                best, least, idle = medium, misfit, 0
    return best


class _Problem:
    def __init__(self, target: Target, dt_s: float) -> None:
        self.target = target.thinned()
        self.top_hz = float(target.freqs_hz.max())
        self.f = self.target.freqs_hz / self.top_hz
        self.bottom = float(self.f.min())
        self.spacing = float(np.diff(np.sort(self.f)).max(initial=0))
        self.least_width = min(DAMPED_WIDTH, float(target.index.imag.max()) / 10)
        self.step = math.pi * dt_s * self.top_hz
        # Conductivity turns the full tensor off at curved surfaces, so a dielectric has none.
        self.conducts = target.metallic and not target.lossless
        self.fixed = [self._rows(np.ones_like(self.f) + 0j)]
        self.fixed += [self._rows(1j / self.f)] if self.conducts else []
        self.wanted = self._rows(self.target.index**2 - LOWEST_PERMITTIVITY)

    def candidates(self, above: float, below: float) -> Iterator[Pole]:
        floor, ceiling = self.bottom / 20, NYQUIST_SHARE / self.step
        if self.target.lossless:
            for low, high in ((above, ceiling), (floor, min(self.bottom / below, ceiling))):
                for centre in np.geomspace(low, high, 8)[1:-1] if low < high else ():
                    yield _pole("lossless", [centre], [low], [high])
            return
        if self.target.metallic:
            for width in self.bottom * np.array([0.01, 0.1, 1]):
                yield _pole("drude", [width], [1e-6 * self.bottom], [MAX_WIDTH])
        if floor >= ceiling:
            return
        loss = self.target.index.imag
        centres = [*np.geomspace(floor, ceiling, 14), *np.geomspace(self.bottom, 1, 14), 1.1, 1.25]
        for centre in (*centres, self.f[loss.argmax()]):
            for width in centre * np.array([0.02, 0.1, 0.4, 2]) if floor < centre < ceiling else ():
                yield _pole("lorentz", [centre, width], [floor, 1e-7], [ceiling, MAX_WIDTH])

    def with_one_more(self, poles: list[Pole], candidates: list[Pole]) -> list[Pole]:
        if self.target.metallic and not poles:
            candidates = [pole for pole in candidates if pole.kind == "drude"] or candidates
        held = self._columns(poles)
        costs = [self._cost([*held, self._column(pole)]) for pole in candidates]
        tries = [self._moved([*poles, candidates[i]]) for i in np.argsort(costs)[:STARTS]]
        return min(tries, key=lambda each: self._cost(self._columns(each)))

    def medium(self, poles: list[Pole]) -> Medium:
        strengths = self._solve(self._columns(poles))[0].tolist()
        permittivity = LOWEST_PERMITTIVITY + strengths[0]
        conduction = strengths[1] if self.conducts else 0.0
        lorentz, drude = [], []
        for pole, strength in zip(poles, strengths[len(self.fixed) :], strict=True):
            if strength == 0:
                continue
            centre, width = self._shape(pole)
            permittivity += strength * self._nyquist_cost(centre)
            width_hz = width * self.top_hz
            if pole.kind == "drude":
                plasma_hz = math.sqrt(strength) * self.top_hz
                drude.append(DrudePole(plasma_frequency_hz=plasma_hz, linewidth_hz=width_hz))
            else:
                lorentz.append(
                    LorentzPole(
                        resonance_frequency_hz=centre * self.top_hz,
                        delta_eps=strength / centre**2,
                        linewidth_hz=width_hz,
                    )
                )
        return Medium(
            permittivity=permittivity,
            conductivity_s_per_m=conduction * math.tau * self.top_hz * EPS0,
            poles=tuple(lorentz),
            drude=tuple(drude),
        )

    def _moved(self, poles: list[Pole]) -> list[Pole]:
        def placed(values: Floats) -> list[Pole]:
            rest = iter(values.tolist())
            return [p._replace(values=tuple(next(rest) for _ in p.values)) for p in poles]

        start, low, high = (np.concatenate([pole[i] for pole in poles]) for i in (1, 2, 3))
        known: dict[Pole, Floats] = {}  # a finite difference moves one pole at a time

        def residual(values: Floats) -> Floats:
            moved = placed(values)
            known.update({pole: self._column(pole) for pole in moved if pole not in known})
            return self._solve([*self.fixed, *(known[pole] for pole in moved)])[1]

        found = least_squares(
            residual, start.clip(low, high), bounds=(low, high), ftol=1e-3, max_nfev=25
        )
        return placed(found.x)

    def _shape(self, pole: Pole) -> tuple[float, float]:
        """Centre and width. No line is so narrow that it hides between the band's samples, or
        that it rings on when the pulse reaches it just above the band.
        """
        numbers = [math.exp(value) for value in pole.values]
        if pole.kind == "lossless":
            return numbers[0], 0.0
        if pole.kind == "drude":
            return 0.0, numbers[0]
        centre, width = numbers
        resolved = self.spacing - max(centre - 1, self.bottom - centre, 0)
        damped = self.least_width * (DAMPED_REACH - centre) if centre > 1 else 0.0
        return centre, max(width, resolved, damped)

    def _nyquist_cost(self, centre: float) -> float:
        return self.step**2 / (1 - (self.step * centre) ** 2)

    def _column(self, pole: Pole) -> Floats:
        centre, width = self._shape(pole)
        response = 1 / (centre**2 - self.f * (self.f + 1j * width))
        return self._rows(response + self._nyquist_cost(centre))

    def _columns(self, poles: list[Pole]) -> list[Floats]:
        return [*self.fixed, *map(self._column, poles)]

    def _rows(self, permittivity: Complexes) -> Floats:
        """A change of permittivity as changes of n and k, each over its allowed error."""
        change = permittivity / (2 * self.target.index)
        return np.concatenate(
            [change.real / self.target.n_error, change.imag / self.target.k_error]
        )

    def _solve(self, columns: list[Floats]) -> tuple[Floats, Floats]:
        matrix = np.array(columns).T
        scale = np.sqrt((matrix**2).sum(axis=0))
        strengths = nnls(matrix / scale, self.wanted, maxiter=1000)[0] / scale
        return strengths, matrix @ strengths - self.wanted

    def _cost(self, columns: list[Floats]) -> float:
        return float(np.linalg.norm(self._solve(columns)[1]))


def _pole(kind: Literal["lossless", "lorentz", "drude"], *numbers: list[float]) -> Pole:
    values, low, high = (tuple(map(math.log, each)) for each in numbers)
    return Pole(kind, values, low, high)
