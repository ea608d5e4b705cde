"""Chooses where to cut a spec for its picture."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from yeeflow.photonics.layout import Layout
from yeeflow.photonics.plots.cuts import Cut, Span
from yeeflow.photonics.plots.marks import Mark
from yeeflow.raster.shapes.build import shape_of
from yeeflow.schemas.grid import AXES, Axis, Grid, sorted_axes
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation

MAX_CUT_CELLS = 10_000_000
CANDIDATE_PLANES = 5  # from the marks, and as many from the structures


def cuts_of(
    layout: Layout,
    grid: Grid,
    marks: list[Mark],
    axis: str | None,
    position_um: float | None,
    window_um: Mapping[Any, Span],
) -> list[Cut]:
    if narrow := [name for name, (low, high) in window_um.items() if not low < high]:
        message = f"window_um.{narrow[0]} is {list(window_um[narrow[0]])}."
        raise YeeflowError("invalid-argument", message, "Give [low, high].", path="window_um")
    spans = tuple(_span(layout, grid, a, window_um.get(AXES[a])) for a in range(3))
    varying = tuple(grid.varying) or (0,)
    if axis is None and position_um is not None:
        raise YeeflowError("invalid-argument", "position_um needs an axis.", "Give axis too.")
    views = [tuple(a for a in varying if AXES[a] != axis) or varying]
    if len(views[0]) == 3:
        views = [sorted_axes(normal) for normal in (2, 1, 0)]
    cuts = []
    for shown in views:
        cells = math.prod(_cells_in(grid.axes[a], spans[a]) for a in shown)
        if cells > MAX_CUT_CELLS:
            message = f"The cut has {cells:,} cells; a plot takes {MAX_CUT_CELLS:,}."
            raise YeeflowError("invalid-argument", message, "Give a window_um.", path="window_um")
        flat = tuple(s if a in shown else (sum(s) / 2,) * 2 for a, s in enumerate(spans))
        cut = Cut(shown, flat, layout.origin_um)
        for normal in set(varying) - set(shown):
            if position_um is None:
                cut = _busiest(layout.simulation, cut, normal, spans[normal], marks)
            else:
                cut = _moved(cut, normal, _span(layout, grid, normal, (position_um,) * 2)[0])
        cuts.append(cut)
    return cuts


def _cells_in(axis: Axis, span: Span) -> int:
    low, high = (math.copysign(axis.snap(abs(end)), end) for end in span)
    return int(high - low)


def _span(layout: Layout, grid: Grid, axis: int, wanted: Span | None) -> Span:
    """The part of a range in the user's coordinates that lies in the domain."""
    origin, length = layout.origin_um[axis], grid.axes[axis].length_um
    start = -length if grid.axes[axis].mirror else 0.0
    if wanted is None:
        return start, length
    low, high = np.clip(np.subtract(wanted, origin), start, length).tolist()
    if not (low < high or (wanted[0] == wanted[1] and abs(low + origin - wanted[0]) < 1e-9)):
        name, domain = AXES[axis], f"{origin + start:.6g} to {origin + length:.6g} µm"
        message = (
            f"{name} = {' to '.join(map(str, dict.fromkeys(wanted)))} µm is not in the domain."
        )
        raise YeeflowError("invalid-argument", message, f"Along {name} it runs from {domain}.")
    return low, high


def _moved(cut: Cut, normal: int, position_um: float) -> Cut:
    spans = [(position_um,) * 2 if a == normal else span for a, span in enumerate(cut.spans_um)]
    return replace(cut, spans_um=tuple(spans))


def _busiest(sim: Simulation, cut: Cut, normal: int, span: Span, marks: list[Mark]) -> Cut:
    """Of the planes through the middles of structures and marks, the one with most interfaces."""
    shapes = [shape_of(structure.geometry) for structure in sim.structures[-20:]]
    extents = [
        *(m.box_um[normal] for m in marks[::-1] if np.ptp(m.box_um[normal]) < 1e9),
        *((s.lo[normal], s.hi[normal]) for s in shapes),
    ]
    middles = [round(float(low + high) / 2, 9) for low, high in extents]
    inside = [place for place in middles if span[0] <= place <= span[1]]
    places = list(dict.fromkeys(inside))
    places = list(dict.fromkeys(places[:CANDIDATE_PLANES] + places[-CANDIDATE_PLANES:]))
    places.insert(0 if sim.symmetry[normal] else len(places), sum(span) / 2)

    def interfaces(option: Cut) -> int:
        index = option.structures(sim, 96)[1]
        return sum(int(np.count_nonzero(np.diff(index, axis=a))) for a in range(index.ndim))

    options = [_moved(cut, normal, place) for place in places]
    return options[0] if len(sim.structures) > 2000 else max(options, key=interfaces)
