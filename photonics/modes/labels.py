"""Names modes TE0, TM0, TE1 and so on, as they count in the whole guide whatever its mirrors."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product

from yeeflow.photonics.modes.cutoff import is_guided
from yeeflow.photonics.modes.eigen import highest_modes
from yeeflow.photonics.modes.mode import Mode
from yeeflow.photonics.modes.section import Section

LABEL = re.compile(r"T[EM](0|[1-9][0-9]?)")
MAX_MODES = 64


def labelled(modes: Sequence[Mode], thickness_axis: int | None) -> dict[str, Mode]:
    """The guided ones among modes that come by falling n_eff."""
    counts: Counter[str] = Counter()
    named = {}
    for mode in filter(is_guided, modes):
        family = "TE" if mode.te_fraction(thickness_axis) >= 0.5 else "TM"
        named[f"{family}{counts[family]}"] = mode
        counts[family] += 1
    return named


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


def modes_of_all_parities(
    section: Section, freq_hz: float, count: int, near_n_eff: float | None = None
) -> list[list[Mode]]:
    return [highest_modes(each, freq_hz, count, near_n_eff) for each in parity_classes(section)]


def merged(classes: Sequence[Sequence[Mode]]) -> list[Mode]:
    modes = [mode for found in classes for mode in found]
    return sorted(modes, key=lambda mode: -round(mode.n_eff.real, 7))


def named_modes(
    section: Section, freq_hz: float, wanted: Collection[str], thickness_axis: int | None
) -> dict[str, Mode]:
    """The guided modes, down to the wanted ones at least, or all if one of those is missing."""
    # One more than is needed, so that a degenerate pair is found whole.
    count = max(int(label[2:]) for label in wanted) + 1 + (len(parity_classes(section)) == 1)
    while True:
        classes = modes_of_all_parities(section, freq_hz, count)
        # A class may hold more guided modes below its last one.
        unfinished = [found[-1] for found in classes if len(found) == count]
        floor = max((mode.n_eff.real for mode in unfinished if is_guided(mode)), default=0.0)
        sure = [mode for mode in merged(classes) if mode.n_eff.real >= floor]
        named = labelled(sure, thickness_axis)
        if named.keys() >= set(wanted) or not floor or count >= MAX_MODES:
            return named
        count *= 2
