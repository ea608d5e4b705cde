"""Nodes along one axis, from the lengths that must be resolved there.

A stretch asks for cells of its `scale` over the cells per wavelength. Between stretches the scale
grows at a bounded slope, and nodes are evenly spaced in ∫dx/scale. A study cuts each cell of one
coarse mesh into equal parts of that integral, so that its rungs are exactly similar.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from yeeflow.photonics.refinement import QUANTUM_UM
from yeeflow.schemas.arrays import Floats

SLOPE = 3.0  # neighbours differ by 20% at 15 cells per wavelength
GRADING = 9.0  # the format allows 10, and finer rungs come closer to the extremes
SLACK = 0.111  # cells may be this much wider than asked, if that saves one
FIRM_SLIVER = 0.24  # of a cell: ports and metal faces this near another node get their own
SAMPLES = 4001


@dataclass(frozen=True)
class Needs:
    low_um: float
    high_um: float
    stretches: Floats  # rows of low, high and scale, in µm
    firm_um: Sequence[float]  # places that must be nodes
    faces_um: Sequence[float]  # places that should be, the most important first
    even: bool


@dataclass(frozen=True)
class Spacing:
    """A base mesh: `counts[i]` cells lie between marks i and i + 1."""

    places_um: Floats
    integral: Floats  # in cells, at those places
    marks: Floats  # in the integral
    counts: list[int]
    edge_cells_um: tuple[float, float]

    @property
    def cells(self) -> int:
        return sum(self.counts)

    def nodes_um(self, parts: int) -> Floats:
        steps = np.arange(self.cells * parts + 1) / parts
        levels = np.interp(steps, np.cumsum([0, *self.counts]), self.marks)
        return np.interp(levels, self.integral, self.places_um)


def spacing_for(needs: Needs, cells_per_scale: float, sliver: float, least_cells: int) -> Spacing:
    places, scale = _scales(needs)
    widest = min(scale.max(), GRADING * scale.min(), cells_per_scale * np.ptp(places) / least_cells)
    while True:
        spacing = _spacing(needs, places, np.minimum(scale, widest) / cells_per_scale, sliver)
        widths = np.diff(spacing.nodes_um(16 if spacing.cells < 50_000 else 1))
        if widths.max() <= GRADING * widths.min() and spacing.cells >= least_cells:
            return spacing
        widest *= 0.85


def closed_um(nodes_um: Floats, wraps: bool) -> Floats:
    """From 0. The format repeats the last width, and a periodic axis must start with it too."""
    nodes: Floats = np.round((nodes_um - nodes_um[0]) / QUANTUM_UM) * QUANTUM_UM
    widths = np.diff(nodes)
    width = min(widths[-2:].min(), widths[0] if wraps else math.inf)
    nodes[-3:-1] = nodes[-1] - 2 * width, nodes[-1] - width
    if wraps:
        nodes[1] = width
    return nodes


def _scales(needs: Needs) -> tuple[Floats, Floats]:
    low, high, stretches = needs.low_um, needs.high_um, needs.stretches
    if needs.even:
        return np.array([low, high]), np.full(2, stretches[:, 2].min())
    ends = np.clip(stretches[:, :2], low, high)
    # A stretch beyond the domain counts for less, by its distance.
    beyond = np.maximum(np.maximum(low - stretches[:, 1], stretches[:, 0] - high), 0)
    rows = np.unique(np.column_stack([ends, stretches[:, 2] + SLOPE * beyond]), axis=0)
    ramps = rows[:200, 2:] * np.geomspace(0.02, 4, 24)
    near = np.append(rows[:200, :1] - ramps, rows[:200, 1:2] + ramps)
    places = np.unique([*np.linspace(low, high, SAMPLES), *ends.ravel(), *near.clip(low, high)])
    scale = np.full(len(places), np.inf)
    for (first, last), wanted in zip(places.searchsorted(rows[:, :2]), rows[:, 2], strict=True):
        scale[first : last + 1] = np.minimum(scale[first : last + 1], wanted)
    ramp = SLOPE * places
    rising = np.minimum.accumulate(scale - ramp) + ramp
    return places, np.minimum(rising, np.minimum.accumulate((scale + ramp)[::-1])[::-1] - ramp)


def _spacing(needs: Needs, places_um: Floats, cell_um: Floats, sliver: float) -> Spacing:
    integral = np.append(0, np.cumsum(np.diff(places_um) * 2 / (cell_um[1:] + cell_um[:-1])))
    marks = np.array([0, integral[-1]])
    for wanted_um, least in ((needs.firm_um, FIRM_SLIVER), (needs.faces_um, sliver)):
        inside = dict.fromkeys(x for x in wanted_um if needs.low_um < x < needs.high_um)
        levels = dict(zip(inside, np.interp(list(inside), places_um, integral), strict=True))
        by_place = {round(place, 8): level for place, level in levels.items()}
        for place, level in levels.items():
            # Mirror images come or go together, so that a symmetric device gets a symmetric mesh.
            image = by_place.get(round(needs.low_um + needs.high_um - place, 8), level)
            new = np.unique([level, image])
            if min([np.abs(marks - new[:, None]).min(), *np.diff(new)]) >= least:
                marks = np.sort(np.append(marks, new))
    counts = [max(1, math.ceil(b - a - min(SLACK * (b - a), 0.5))) for a, b in pairwise(marks)]
    low, high = (float(cell_um[end] * np.diff(marks)[end] / counts[end]) for end in (0, -1))
    return Spacing(places_um, integral, marks, counts, (low, high))
