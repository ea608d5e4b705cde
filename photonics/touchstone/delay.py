"""The law that a through path does not deliver a pulse before it is sent.

A causal network has negative group delay in a resonant notch. There S runs round a circle, so
its phase advances by at most 2·acos(least/greatest |S|), however coarsely it is sampled. The law
looks for a stretch of pass band over which the phase advances by more than that.
"""

import math

import numpy as np

from yeeflow.photonics.touchstone.laws import LawResult
from yeeflow.photonics.touchstone.network import Network
from yeeflow.schemas.arrays import Complexes, Floats

NAME = "group_delay_nonneg"
THROUGH_MAGNITUDE = (0.01, 0.1)  # weaker paths are crosstalk, unless the network has no other
PASS_BAND = 0.7  # of a path's peak magnitude; lower samples lie in a notch or a stop band
LARGEST_STEP = math.pi / 2  # beyond this, a step between samples may be a delay that wrapped
MARGIN = 1.25  # for dips that are not one Lorentzian


def group_delay_nonneg(network: Network, tolerance: float) -> LawResult:
    magnitude = np.nan_to_num(abs(network.s)).max(axis=0) * (1 - np.eye(len(network.names)))
    through = np.clip(magnitude.max() / 2, *THROUGH_MAGNITUDE)
    found = [
        (*_judge(network.freqs_hz, network.s[:, out, driven], tolerance), out, driven)
        for out, driven in np.argwhere(magnitude >= through).tolist()
    ]
    if not (found := [each for each in found if math.isfinite(each[1])]):
        return LawResult.untested(NAME, "no through path has its phase sampled finely enough")
    passed, delay_s, freq_hz, out, driven = min(found)
    detail = f"The least group delay in a pass band is {delay_s:.4g} s."
    if not passed:
        detail += (
            " No dip explains that. The phases may be in the exp(-iωt) convention, the ports may "
            "be de-embedded too far, or the samples may be too far apart for so long a delay."
        )
    elif delay_s < 0:
        detail += " A nearby dip, or the tolerance, explains its sign."
    return LawResult(
        name=NAME,
        passed=passed,
        worst_value=delay_s,
        worst_freq_hz=freq_hz,
        where=network.entry(out, driven),
        detail=detail,
    )


def _judge(freqs_hz: Floats, path: Complexes, tolerance: float) -> tuple[bool, float, float]:
    """Whether a path passes, its least delay (infinite if none can be told), and where."""
    size, spacing = abs(path), np.diff(freqs_hz)
    steps = np.angle(path[1:] * path[:-1].conj())
    strong = np.minimum(size[1:], size[:-1]) >= PASS_BAND * size.max()
    usable = strong & (abs(steps) <= LARGEST_STEP) & (spacing > 0)
    if not usable.any() or usable.sum() < strong.sum() / 2:
        return True, math.inf, 0.0
    delays = -steps[usable] / (math.tau * spacing[usable])
    middles = (freqs_hz[1:] + freqs_hz[:-1])[usable] / 2
    advance = most = 0.0
    for step in np.where(usable, steps, -math.inf).tolist():
        advance = max(advance + step, 0.0)
        most = max(most, advance)
    dip = max(size.min() / size.max(), PASS_BAND)
    explained = 2 * MARGIN * math.acos(dip) + 2 * tolerance / size.max()
    return bool(most <= explained + 1e-9), float(delays.min()), float(middles[delays.argmin()])
