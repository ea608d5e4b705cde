"""Finds the modes of a section, and follows one to another frequency or curvature."""

from itertools import groupby
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigs, splu

from yeeflow.photonics.modes.mode import Mode
from yeeflow.photonics.modes.section import Equations, Section
from yeeflow.schemas.arrays import Complexes
from yeeflow.schemas.issues import YeeflowError

DENSE_SIZE = 120  # unknowns; ARPACK needs several times more of them than modes
DEGENERATE = 1e-7  # modes whose n_eff differ by less are one pair
TOLERANCE = 1e-8
SAME_MODE = 0.7  # the least overlap of a mode with itself one step on
SLOWER = (4, 15)  # times the first shift; a search sees modes up to twice its own


def highest_modes(
    section: Section, freq_hz: float, count: int, near_n_eff: float | None = None
) -> list[Mode]:
    """By falling n_eff. Those that do not propagate are left out."""
    equations = section.at(freq_hz)
    permittivity = section.plane.permittivity[section.inside]
    # A plasmon is slower than light in any of the dielectrics.
    ceiling = max(permittivity.max(), 1) * (4 if permittivity.min() < 0 else 1.001)
    shift = (near_n_eff**2 if near_n_eff else ceiling) * equations.k_per_um**2
    found = [
        Mode.of(equations, freq_hz, d)
        for d in _nearest(equations, shift, max(count, 2))  # half a degenerate pair is any mixture
        if equations.beta_squared(d).real > 0
    ]
    if permittivity.min() < 0 and not near_n_eff:
        for factor in SLOWER:
            found += _above(found, equations, freq_hz, factor * shift, count)
    found.sort(key=lambda mode: -mode.n_eff.real)
    gaps = np.abs(np.diff([mode.n_eff for mode in found], prepend=np.inf)) > DEGENERATE
    groups = groupby(zip(gaps.cumsum(), found, strict=True), key=lambda pair: pair[0])
    found = [m for _, group in groups for m in _polarised(equations, [mode for _, mode in group])]
    if near_n_eff and len(found) > count:
        return [min(found, key=lambda mode: abs(mode.n_eff - near_n_eff))]
    return found[:count]


def _above(
    known: list[Mode], equations: Equations, freq_hz: float, shift: float, count: int
) -> list[Mode]:
    """The plasmons of thin films and gaps. They stand alone, so a short search settles on them."""
    floor = max((mode.n_eff.real for mode in known), default=0) * (1 + 1e-4)
    modes = (Mode.of(equations, freq_hz, d) for d in _nearest(equations, shift, count, brief=True))
    return [mode for mode in modes if mode.n_eff.real > max(floor, 2 * abs(mode.n_eff.imag))]


def followed(mode: Mode, section: Section, freq_hz: float) -> Mode:
    """What a mode turns into after a small change, with its sign kept."""
    equations, d = section.at(freq_hz), mode.d
    for _ in range(5):  # Rayleigh quotient iteration, with several steps to each factorisation
        shift = np.real_if_close(equations.beta_squared(d) * (1 + 1e-7), 1e-13).item()
        inverse = _inverse(equations, shift)
        d = np.asarray(d.real if inverse.dtype.kind == "f" else d)
        for _ in range(6):
            before, d = d, inverse @ d
            d = d * (np.vdot(d, before) / np.vdot(d, d))
            if np.linalg.norm(d - before) < TOLERANCE * np.linalg.norm(d):
                new = Mode.of(equations, freq_hz, d)
                if abs(overlap := mode.overlap(new)) > SAME_MODE:
                    return new.times(np.sign(overlap.real))
                raise lost(mode)
    raise lost(mode)


def lost(mode: Mode) -> YeeflowError:
    message = f"The mode with n_eff {mode.n_eff.real:.5g} is cut off or mixes with another."
    fix = "Narrow the band, widen the bend, or choose a mode that is better guided."
    return YeeflowError("no-guided-mode", message, fix)


def _inverse(equations: Equations, shift: complex) -> Any:
    matrix = sparse.csc_array(equations.operator - shift * equations.across)
    factors = splu(matrix, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
    return LinearOperator(
        matrix.shape, lambda d: factors.solve(equations.across @ d), dtype=matrix.dtype
    )


def _nearest(
    equations: Equations, shift: float, count: int, brief: bool = False
) -> list[Complexes]:
    inverse = _inverse(equations, shift)
    size = inverse.shape[0]
    if size <= max(DENSE_SIZE, 4 * count):
        values, vectors = linalg.eig(inverse @ np.eye(size))
    else:
        start = np.random.default_rng(0).standard_normal(size)
        try:
            values, vectors = eigs(
                inverse, count, v0=start, tol=TOLERANCE, maxiter=3 if brief else 300
            )
        except ArpackNoConvergence as error:
            if brief:
                return list(error.eigenvectors.T)
            message = f"The search for {count} modes did not converge."
            fix = "Ask for fewer modes, shrink the window, or give near_n_eff."
            raise YeeflowError("no-guided-mode", message, fix) from None
    order = np.argsort(-np.abs(values))[:count]
    # A pinned sample has the eigenvalue 0.
    return [vectors[:, i] for i in order if abs(values[i]) > 1e-9 * abs(values[order[0]])]


def _polarised(equations: Equations, group: list[Mode]) -> list[Mode]:
    """Any mixture of degenerate modes is a mode: take those most along each axis."""
    if len(group) == 1:
        return group
    section = equations.section
    d, e, h = (np.array([getattr(mode, name) for mode in group]) for name in "deh")
    left = (h.conj() if section.is_bloch else h) * section.areas_um2
    # A slight slope separates equal guides that are too far apart to couple.
    slope = np.linspace(0, 1e-3, d.shape[1] // 2)
    _, mixtures = linalg.eig((left * np.append(1 + slope, slope)) @ e.T, left @ e.T)
    modes = [Mode.of(equations, group[0].freq_hz, mixture @ d) for mixture in mixtures.T]
    return sorted(modes, key=lambda mode: -mode.te_fraction())
