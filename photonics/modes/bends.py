"""The modes of a bent guide, followed from those of the straight one."""

from dataclasses import replace
from functools import reduce

import numpy as np

from yeeflow.photonics.modes.eigen import SAME_MODE, followed
from yeeflow.photonics.modes.mode import Mode
from yeeflow.photonics.modes.section import OFFSETS, Bend
from yeeflow.schemas.issues import YeeflowError

CURVATURES = (0.2, 0.5, 0.75, 1.0)  # the steps from straight to bent


def bent(modes: list[Mode], axis: int, radius_um: float) -> list[Mode | None]:
    """None for a mode that the bend sheds. The radius is that of the first mode's centre, and
    n_eff refers to the path there.
    """
    section = modes[0].section
    along = section.plane.across.index(axis)
    line, centre_um = section.lines[along], _centre_um(modes[0], along)
    if line.mirror or line.wraps:
        message = f"A bend toward {line.axis.name} breaks that axis's mirror or period."
        raise YeeflowError("invalid-argument", message, "Remove it, or change bend_axis.")
    if np.min(1 + (line.positions_um(0) - centre_um) / radius_um) < 0.05:
        message = f"The window reaches the centre of a bend of radius {radius_um:g} µm."
        raise YeeflowError("invalid-argument", message, "Shrink the window on that side.")
    steps = [replace(section, bend=Bend(along, centre_um, radius_um / c)) for c in CURVATURES]
    curved: list[Mode | None] = []
    for mode in modes:
        try:
            new = reduce(lambda last, step: followed(last, step, last.freq_hz), steps, mode)
        except YeeflowError:
            curved.append(None)
        else:
            repeats = any(known and abs(known.overlap(new)) > SAME_MODE for known in curved)
            curved.append(None if repeats else new)
    return curved


def _centre_um(mode: Mode, along: int) -> float:
    section = mode.section
    power = np.abs(mode.e * mode.h * section.areas_um2).reshape(section.shape).sum(axis=2 - along)
    places = [section.lines[along].positions_um(offsets[along]) for offsets in OFFSETS[:2]]
    return float(np.average(places, weights=power))
