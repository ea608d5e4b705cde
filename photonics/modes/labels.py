"""Names modes TE0, TM0, TE1 and so on, as they count in the whole guide whatever its mirrors."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product

from yeeflow.photonics.modes.cutoff import is_guided
from yeeflow.photonics.modes.eigen import DEGENERATE, highest_modes
from yeeflow.photonics.modes.mode import Mode
from yeeflow.photonics.modes.section import Section

LABEL = re.compile(r"T[EM](0|[1-9][0-9]?)")
MAX_MODES = 64


def parity_classes(section: Section) -> list[Section]:
    """The section once for each parity on the mirrors that it reaches."""
    choices: list[tuple[int, ...]] = [(axis.mirror,) for axis in section.plane.grid.axes]
    for a, line in zip(section.plane.across, section.lines, strict=True):
        if line.mirror:
            choices[a] = (-1, 1)
    if all(len(choice) == 1 for choice in choices):
        return [section]
    return [
        replace(section, plane=section.plane.with_mirrors((x, y, z)))
        for x, y, z in product(*choices)
    ]


def sure_labels(
    classes: Sequence[Sequence[Mode]], count: int, thickness_axis: int | None
) -> tuple[dict[str, Mode], bool]:
    """From the highest `count` modes of each parity, and whether those hold all guided modes."""
    # A class may hold more guided modes below its last one.
    unfinished = [found[-1] for found in classes if len(found) == count and is_guided(found[-1])]
    floor = max((mode.n_eff.real for mode in unfinished), default=0.0) - DEGENERATE
    modes = [mode for found in classes for mode in found if mode.n_eff.real >= floor]
    counts: Counter[str] = Counter()
    named = {}
    for mode in sorted(filter(is_guided, modes), key=lambda mode: -round(mode.n_eff.real, 6)):
        family = "TE" if mode.te_fraction(thickness_axis) >= 0.5 else "TM"
        named[f"{family}{counts[family]}"] = mode
        counts[family] += 1
    return named, not unfinished


def named_modes(
    section: Section, freq_hz: float, wanted: Collection[str], thickness_axis: int | None
) -> dict[str, Mode]:
    """The guided modes, down to the wanted ones at least, or all if one of those is missing."""
    sections = parity_classes(section)
    count = max(int(label[2:]) for label in wanted) + 2
    while True:
        classes = [highest_modes(each, freq_hz, count) for each in sections]
        named, complete = sure_labels(classes, count, thickness_axis)
        if complete or named.keys() >= set(wanted) or count >= MAX_MODES:
            return named
        count *= 2
