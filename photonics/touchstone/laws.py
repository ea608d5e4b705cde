"""Laws that the S-matrix of a passive, reciprocal, causal device obeys."""

from collections.abc import Callable

import numpy as np
from pydantic import BaseModel

from yeeflow.photonics.touchstone.network import Network
from yeeflow.schemas.arrays import Floats


class LawResult(BaseModel):
    """A law that the data cannot test counts as passed, and has no worst value."""

    name: str
    passed: bool
    tested: bool = True
    worst_value: float | None = None
    worst_freq_hz: float | None = None
    where: str | None = None
    detail: str

    @classmethod
    def untested(cls, name: str, reason: str) -> "LawResult":
        return cls(name=name, passed=True, tested=False, detail=f"Not tested: {reason}.")


Law = Callable[[Network, float], LawResult]


def passivity(network: Network, tolerance: float) -> LawResult:
    """Any block of a passive matrix is passive, so with gaps the largest known ones are tested."""
    known = np.asarray(~np.isnan(network.s).any(axis=0))
    gains = np.zeros(len(network.freqs_hz))
    for rows in np.unique(known.T[known.any(axis=0)], axis=0):
        block = network.s[:, rows][:, :, known[rows].all(axis=0)]
        gains = np.maximum(gains, np.linalg.matrix_norm(block, ord=2))
    return _at_most("passivity", network, gains, 1 + tolerance, "The largest singular value")


def reciprocity(network: Network, tolerance: float) -> LawResult:
    difference = abs(network.s - network.s.transpose(0, 2, 1))
    difference[:, *np.triu_indices(len(network.names))] = np.nan
    if np.isnan(difference).all():
        return LawResult.untested("reciprocity", "no two ports are known in both directions")
    return _at_most("reciprocity", network, difference, tolerance, "|Sij − Sji|")


def energy_conservation(network: Network, tolerance: float) -> LawResult:
    power = np.nansum(abs(network.s) ** 2, axis=1)
    what = "The power out of all ports, over the power into one,"
    return _at_most("energy_conservation", network, power, (1 + tolerance) ** 2, what)


def positive_real_z0(network: Network, tolerance: float) -> LawResult:
    """With the other ports matched, Re Z = z0·(1 − |S|²)/|1 − S|²."""
    reflection = np.diagonal(network.s, axis1=1, axis2=2)
    if np.isnan(reflection).all():
        return LawResult.untested("positive_real_z0", "no reflection is known")
    gap = np.maximum(abs(1 - reflection), 1e-9)  # an open circuit has no finite impedance
    resistance = network.z0_ohm * ((1 - abs(reflection) ** 2) / gap**2)
    broken = (abs(reflection) > 1 + tolerance) | (network.z0_ohm <= 0)
    shown = np.where(broken, np.nan_to_num(resistance), np.nan) if broken.any() else resistance
    f, port = np.unravel_index(np.nanargmin(shown), shown.shape)
    return LawResult(
        name="positive_real_z0",
        passed=not broken.any(),
        worst_value=shown[f, port],
        worst_freq_hz=network.freqs_hz[f],
        where=f"port {network.names[port]}",
        detail=f"The least input resistance is {shown[f, port]:.4g} Ω, for a reference of "
        f"{network.z0_ohm[f, port]:.4g} Ω; neither may be negative.",
    )


def _at_most(name: str, network: Network, values: Floats, limit: float, what: str) -> LawResult:
    f, *ports = map(int, np.unravel_index(np.nanargmax(values), values.shape))
    worst = float(values[f, *ports])
    where = f"port {network.names[ports[0]]} driven" if ports else None
    return LawResult(
        name=name,
        passed=worst <= limit,
        worst_value=worst,
        worst_freq_hz=network.freqs_hz[f],
        where=network.entry(*ports) if len(ports) == 2 else where,
        detail=f"{what} reaches {worst:.7g}; the limit is {limit:.7g}.",
    )
