"""Draws marks, absorbing layers and mirrors over a cut."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke

from yeeflow.photonics.plots.canvas import GREEN, ORANGE, PURPLE, label
from yeeflow.photonics.plots.cuts import Cut
from yeeflow.photonics.plots.marks import Mark
from yeeflow.raster.shapes.shape import TOUCH_UM
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import Grid

MAX_NAMES = 24
_COLOURS = {"source": "#b00020", "monitor": ORANGE, "port": GREEN}
_HALO: Any = [withStroke(linewidth=2.5, foreground="white")]


def draw_marks(axes: Axes, cut: Cut, grid: Grid, marks: Sequence[Mark]) -> dict[str, Artist]:
    """Gives the legend's entries. What the cut does not pass through is faint."""
    legend, names = _draw_edges(axes, cut, grid), set[str]()
    for mark in marks:
        if (spans := _spans(cut, mark)) is None:
            continue
        met = all(
            abs(np.clip(span[0], *mark.box_um[a]) - span[0]) <= grid.axes[a].widths_um.max()
            for a, span in enumerate(cut.spans_um)
            if a not in cut.shown and grid.axes[a].n > 1
        )
        (x0, x1), (y0, y1) = spans
        style: dict[str, Any] = {"color": _COLOURS[mark.kind], "alpha": 1 if met else 0.35}
        style["transform"] = axes.transData if cut.shown[1:] else axes.get_xaxis_transform()
        flat = int(x0 == x1) + int(y0 == y1)
        shape: dict[str, Any] = (
            {"marker": "o", "ls": "", "mec": "white"}
            if flat == 2
            else {"ls": "--" if not flat else "-"}
        )
        corners = [x0, x1, x1, x0, x0], [y0, y0, y1, y1, y0]
        (line,) = axes.plot(*corners, lw=1.6, zorder=4, **shape, **style)
        if mark.kind not in legend or (met and flat == 1):
            legend[mark.kind] = line
        if mark.heading and mark.heading[0] in cut.shown:
            _draw_arrow(axes, cut, mark.heading, spans, style)
        name = mark.name.rsplit(".", 1)[0] if mark.name[-3:-1] in (".x", ".y", ".z") else mark.name
        if met and name and name not in names and len(names) < MAX_NAMES:
            names.add(name)
            _draw_name(axes, cut, name, mark.kind, spans, style)
    return legend


def _spans(cut: Cut, mark: Mark) -> Floats | None:
    """The mark's extent on the page, or None if it is out of sight."""
    spans = []
    for a in cut.shown:
        (low, high), (start, stop) = mark.box_um[a], cut.spans_um[a]
        if high < start or low > stop:
            return None
        spans.append(np.clip([low, high], start, stop) + cut.origin_um[a])
    if len(spans) == 1:
        is_point = not np.ptp(mark.box_um, axis=1).any()
        spans.append(np.array([0.5, 0.5] if is_point else [0.01, 0.99]))
    return np.array(spans)


def _draw_arrow(
    axes: Axes, cut: Cut, heading: tuple[int, str], spans: Floats, style: dict[str, Any]
) -> None:
    along, forward = cut.shown.index(heading[0]), heading[1] == "+"
    start, back = spans.mean(axis=1), np.zeros(2)
    start[along], back[along] = spans[along, int(not forward)], 22 if forward else -22
    arrow = {"arrowstyle": "<|-", "lw": 1.6, "color": style["color"], "alpha": style["alpha"]}
    place: dict[str, Any] = {"xycoords": style["transform"], "textcoords": "offset points"}
    note = axes.annotate(
        "", tuple(start), (back[0], back[1]), arrowprops=arrow | {"shrinkB": 0}, **place
    )
    note.set_in_layout(False)


def _draw_name(
    axes: Axes, cut: Cut, name: str, kind: str, spans: Floats, style: dict[str, Any]
) -> None:
    """Inside the mark's top corner; beside a point. A source's goes low, clear of monitors'."""
    is_point, low = not np.ptp(spans, axis=1).any(), kind == "source"
    if kind == "port" and cut.shown[1:]:  # away from its neighbour
        low = spans[1].mean() < np.mean(cut.limits_um(cut.shown[1])) - TOUCH_UM
    leftward = spans[0, 0] > np.dot(cut.limits_um(cut.shown[0]), [0.25, 0.75])
    upward = low != is_point
    axes.annotate(
        label(name, 20),
        (spans[0, 0], spans[1, int(not low)]),
        (-4 if leftward else 4, 3 if upward else -3),
        xycoords=style["transform"],
        textcoords="offset points",
        ha="right" if leftward else "left",
        va="bottom" if upward else "top",
        fontsize=9,
        color="black",
        path_effects=_HALO,
        annotation_clip=False,
        zorder=5,
    ).set_in_layout(False)


def _draw_edges(axes: Axes, cut: Cut, grid: Grid) -> dict[str, Artist]:
    legend: dict[str, Artist] = {}
    for along, a in enumerate(cut.shown):
        axis, origin = grid.axes[a], cut.origin_um[a]
        band, rule = (axes.axhspan, axes.axhline) if along else (axes.axvspan, axes.axvline)
        first, last = axis.interior_um
        below = (-axis.length_um, -last) if axis.mirror else (0, first)
        for low, high in (below, (last, axis.length_um)):
            if low < high:
                layer: Rectangle = band(
                    low + origin, high + origin, fc="#80808030", ec="#80808090", lw=0, hatch="///"
                )
                legend["PML" if axis.boundary == "pml" else "absorber"] = layer
        if axis.mirror and cut.spans_um[a][0] <= 0:
            kind = "magnetic" if axis.mirror > 0 else "electric"
            dashes = "-." if axis.mirror > 0 else "--"
            legend[f"{kind} mirror"] = rule(origin, color=PURPLE, lw=1, ls=dashes, zorder=3)
    return legend
