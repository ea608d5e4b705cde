"""One solved mode, and the convention that fixes its sign."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from yeeflow.photonics.modes.section import OFFSETS, Equations, Section
from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.constants import C0, ETA0, UM
from yeeflow.schemas.grid import AXES

LOBE = 0.4  # of the peak: weaker parts of a field have no say in its sign
STRONG_TAIL = 0.04  # a wall where the field is this strong moves powers by about 0.2%
DB_PER_NEPER = 20 / math.log(10)
VOLTS = math.sqrt(2 * ETA0) / UM  # turns fields with Σ e·h·dA = 1 (in µm²) into those of 1 W


@dataclass(frozen=True)
class Mode:
    """It goes as exp(i·n_eff·k·w) toward +normal, and Σ e·h·dA is 1 over the section and its
    mirror images. The major E is positive on the lobe that lies highest in x, y, z order.
    """

    section: Section
    freq_hz: float
    n_eff: complex
    d: Complexes
    e: Complexes
    h: Complexes

    @classmethod
    def of(cls, equations: Equations, freq_hz: float, d: Complexes) -> Self:
        section = equations.section
        beta = np.sqrt(equations.beta_squared(d))
        e, h = equations.across @ d, equations.beta_h(d) / beta
        power = section.images * (e * section.areas_um2) @ (h.conj() if section.is_bloch else h)
        n_eff = complex(beta / equations.k_per_um)
        mode = cls(section, freq_hz, n_eff, d, e, h).times(1 / np.sqrt(power))
        return mode.times(_sign(mode.unfolded_major))

    def times(self, factor: complex) -> Self:
        return replace(self, d=self.d * factor, e=self.e * factor, h=self.h * factor)

    def overlap(self, other: "Mode") -> complex:
        """1 with itself, and 0 with any other mode of its section."""
        areas = self.section.areas_um2
        h = self.h.conj() if self.section.is_bloch else self.h
        return complex((other.e * areas) @ h / ((self.e * areas) @ h))

    @cached_property
    def shares(self) -> Floats:
        """Of Σ|E|² in the plane, along u and along v."""
        sums = np.abs(self.e**2 * self.section.areas_um2).reshape(2, -1).sum(axis=1)
        return np.asarray(sums / sums.sum())

    @property
    def major_axis(self) -> int:
        return self.section.plane.across[int(self.shares.argmax())]

    def te_fraction(self, thickness_axis: int | None = None) -> float:
        """The share of E across the thickness axis, which is by default the later of the two."""
        across = self.section.plane.across
        thickness = max(across) if thickness_axis is None else thickness_axis
        return float(self.shares[1 - across.index(thickness)])

    @property
    def loss_db_per_cm(self) -> float:
        return DB_PER_NEPER * self.n_eff.imag * math.tau * self.freq_hz / C0 / 100

    @cached_property
    def group_index(self) -> float:
        """c·dβ/dω, the media's own dispersion included."""
        below, above = (self.section.at(self.freq_hz * (1 + s * 1e-5)) for s in (-1, 1))
        low, high = (np.sqrt(at.beta_squared(self.d, self.h)) for at in (below, above))
        return float((high - low).real / (above.k_per_um - below.k_per_um))

    @property
    def tail(self) -> float:
        return self.section.tail_of(self.h)

    @property
    def unfolded_major(self) -> Complexes:
        """The major E on its axes in x, y, z order, with its mirror images."""
        major = int(self.shares.argmax())
        field = self.e.reshape(self.section.shape)[major]
        for along, line in enumerate(self.section.lines):
            if line.mirror:
                parity = -line.mirror if along == major else line.mirror
                field = np.concatenate([parity * np.flip(field, along), field], along)
        u, v = self.section.plane.across
        return np.asarray(field if u < v else field.T)

    def sign_under(self, matrix: Floats) -> int:
        """A signed permutation of the axes carries it onto this times the mode found there."""
        field, images = self.unfolded_major, []
        for along, axis in enumerate(sorted(self.section.plane.across)):
            images.append(int(np.abs(matrix[:, axis]).argmax()))
            field = np.flip(field, along) if matrix[:, axis].sum() < 0 else field
        field = field if images[0] < images[1] else field.T
        return _sign(field * matrix[:, self.major_axis].sum())

    def fields(self) -> dict[str, tuple[Complexes | Floats, Floats, Floats]]:
        """Each component for 1 W, in V/m or A/m, as [u, v] with its u and v in µm."""
        section, equations = self.section, self.section.at(self.freq_hz)
        _, div, curl, _ = section.derivatives
        (eu, ev), (hv, hu), k = self.e.reshape(2, -1), self.h.reshape(2, -1), equations.k_per_um
        ew = 1j / k * equations.along * (div @ self.h) / section.radii[2]
        hw = -1j / k * (curl @ self.e)
        names = [AXES[a] for a in (*section.plane.across, section.plane.normal)]
        parts = zip(
            [field + name for field in "EH" for name in names],
            (eu, ev, ew, -hu / ETA0, hv / ETA0, hw / ETA0),
            (OFFSETS[i] for i in (0, 1, 2, 1, 0, 3)),
            strict=True,
        )
        u, v = section.lines
        return {
            name: (VOLTS * values.reshape(section.shape[1:]), u.positions_um(a), v.positions_um(b))
            for name, values, (a, b) in parts
        }


def _sign(field: Complexes) -> int:
    values = field.real.ravel()
    return 1 if values[np.abs(values) >= LOBE * np.abs(values).max()][-1] > 0 else -1
