"""Names modes TE0, TM0, TE1 and so on, as they count in the whole guide whatever its mirrors."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import product

from yeeflow.photonics.modes.cutoff import is_guided
from yeeflow.photonics.modes.eigen import DEGENERATE, highest_modes
from yeeflow.photonics.modes.mode import Mode
from yeeflow.photonics.modes.section import Section
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.issues import YeeflowError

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


def labelled(modes: Iterable[Mode], thickness_axis: int | None) -> dict[str, Mode]:
    """The guided ones, by falling n_eff."""
    counts: Counter[str] = Counter()
    named = {}
    for mode in sorted(filter(is_guided, modes), key=lambda mode: -round(mode.n_eff.real, 6)):
        family = "TE" if mode.te_fraction(thickness_axis) >= 0.5 else "TM"
        named[f"{family}{counts[family]}"] = mode
        counts[family] += 1
    return named


def modes_down_to(section: Section, freq_hz: float, n_eff: float, count: int = 2) -> list[Mode]:
    """All the guided modes above an n_eff, and some below it."""
    while True:
        found = highest_modes(section, freq_hz, count)
        if count >= MAX_MODES or _floor(found, count) < n_eff:
            return found
        count *= 2


def named_modes(
    section: Section, freq_hz: float, wanted: Collection[str], thickness_axis: int | None
) -> dict[str, Mode]:
    """The guided modes, down to the wanted ones at least, or all if one of those is missing."""
    count = max(int(label[2:]) for label in wanted) + 2
    while True:
        classes = [highest_modes(each, freq_hz, count) for each in parity_classes(section)]
        floor = max(_floor(found, count) for found in classes)
        sure = (m for found in classes for m in found if m.n_eff.real >= floor - DEGENERATE)
        named = labelled(sure, thickness_axis)
        if not floor or named.keys() >= set(wanted) or count >= MAX_MODES:
            return named
        count *= 2


def missing(subject: str, label: str, named: Mapping[str, Mode], freq_hz: float) -> YeeflowError:
    found = ", ".join(f"{name} (n_eff {mode.n_eff.real:.4g})" for name, mode in named.items())
    message = f"{subject} does not guide {label} at {C0 / freq_hz / UM:.4g} µm. It guides "
    fix = "Choose among those modes." if named else None
    return YeeflowError("no-guided-mode", f"{message}{found or 'no mode at all'}.", fix)


def _floor(found: list[Mode], count: int) -> float:
    """The n_eff below which there may be more guided modes; 0 if there are none."""
    return found[-1].n_eff.real if len(found) == count and is_guided(found[-1]) else 0.0
