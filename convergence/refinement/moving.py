"""Carries shapes, sources and monitors into a larger domain, whose origin is a new low corner."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from yeeflow.schemas.grid import AXES, Axis, cyclic_axes, sorted_axes

Document = dict[str, Any]


@dataclass(frozen=True)
class Move:
    """One axis before and after. What was at x is now at x + shift_um."""

    old: Axis
    new: Axis
    shift_um: float

    def point(self, x_um: float) -> float:
        return min(max(x_um + self.shift_um, 0.0), self.new.length_um)

    def face(self, x_um: float) -> float:
        """A face in or beyond the layers stays there: what ran into them still does."""
        old, new = self.old, self.new
        if side := self.side(x_um):
            end = side > 0
            inner, edge = old.interior_um[end], end * old.length_um
            new_inner, new_edge = new.interior_um[end], end * new.length_um
            depth = (x_um - inner) / (edge - inner)
            return (
                new_inner + depth * (new_edge - new_inner) if depth < 1 else new_edge + x_um - edge
            )
        return x_um + self.shift_um

    def side(self, x_um: float) -> int:
        """-1 in or beyond the low layers, +1 for the high ones, else 0."""
        low, high = self.old.interior_um
        if self.old.layers and x_um > high + 1e-9:
            return 1
        return -1 if low and x_um < low - 1e-9 else 0

    def window(self, centre_um: float, size_um: float) -> tuple[float, float]:
        """A span that took the cell beside a mirror, wall or seam reaches it on every mesh."""
        old, low, high = self.old, centre_um - size_um / 2, centre_um + size_um / 2
        first, last = old.positions_um(0.5)[[0, -1]].tolist()
        if not old.interior[0] and low <= first:
            low = min(low, 0.0)
        if not old.layers and high >= last:
            high = max(high, old.length_um)
        return self.span((low + high) / 2, high - low) if old.n > 1 else (centre_um, size_um)

    def span(self, centre_um: float, size_um: float) -> tuple[float, float]:
        low, high = centre_um - size_um / 2, centre_um + size_um / 2
        if not self.side(low) and not self.side(high):
            return centre_um + self.shift_um, size_um
        low, high = self.face(low), self.face(high)
        return (low + high) / 2, high - low


Moves = tuple[Move, Move, Move]


def move_structure(structure: Document, moves: Moves) -> None:
    shape, data = structure["geometry"], structure["medium"].get("permittivity_data")
    if data:  # tie the data to its place, since its box may grow
        coords = data.get("coords_um") or [
            np.linspace(centre - size / 2, centre + size / 2, count).tolist()
            for centre, size, count in zip(
                shape["center_um"], shape["size_um"], data["shape"], strict=True
            )
        ]
        data["coords_um"] = [
            [x + m.shift_um for x in c] for c, m in zip(coords, moves, strict=True)
        ]
    if shape["type"] == "box":
        _move_spans(shape, [move.span for move in moves])
    elif shape["type"] == "polyslab":
        along = AXES.index(shape["axis"])
        low, high = shape["slab_bounds_um"]
        shape["slab_bounds_um"] = [moves[along].face(low), moves[along].face(high)]
        across = [moves[index] for index in sorted_axes(along)]
        shape["vertices_um"] = _moved_outline(np.array(shape["vertices_um"]), across)
    else:
        centre = [x + move.shift_um for x, move in zip(shape["center_um"], moves, strict=True)]
        if shape["type"] == "cylinder":
            along = AXES.index(shape["axis"])
            centre[along], shape["length_um"] = moves[along].span(
                shape["center_um"][along], shape["length_um"]
            )
        shape["center_um"] = centre


def move_source(source: Document, moves: Moves) -> None:
    if source["type"] == "plane_wave":
        source["position_um"] += moves[AXES.index(source["axis"])].shift_um
    elif source["type"] == "tfsf_box":
        _move_spans(source, [move.window for move in moves])
    else:
        source["center_um"] = [m.point(x) for x, m in zip(source["center_um"], moves, strict=True)]


def move_monitor(monitor: Document, moves: Moves, steps_per_step: float) -> None:
    if monitor.get("interval_steps", 0) > 1:
        monitor["interval_steps"] = max(1, int(monitor["interval_steps"] * steps_per_step + 1e-9))
    if monitor["type"] == "field_time":
        monitor["center_um"] = [
            m.point(x) for x, m in zip(monitor["center_um"], moves, strict=True)
        ]
    elif monitor["type"] == "field_dft":
        _move_region(monitor, moves)
    elif monitor["type"] == "flux":
        along = AXES.index(monitor["axis"])
        monitor["position_um"] += moves[along].shift_um
        if "center_um" in monitor:
            _move_spans(monitor, [moves[index].window for index in cyclic_axes(along)])


def move_port(port: Document, moves: Moves) -> None:
    along = AXES.index(port["axis"])
    port["position_um"] += moves[along].shift_um
    across = zip(port["center_um"], sorted_axes(along), strict=True)
    port["center_um"] = [x + moves[index].shift_um for x, index in across]


def _move_spans(item: Document, moves: list[Callable[[float, float], tuple[float, float]]]) -> None:
    spans = [
        move(c, s) for move, c, s in zip(moves, item["center_um"], item["size_um"], strict=True)
    ]
    item["center_um"], item["size_um"] = map(list, zip(*spans, strict=True))


def _move_region(monitor: Document, moves: Moves) -> None:
    """Put each face a quarter cell above a node, where all components snap to the same cell."""
    for index, move in enumerate(moves):
        centre, size = monitor["center_um"][index], monitor["size_um"][index]
        centre, size = move.span(centre, size) if size else (move.point(centre), 0.0)
        quarters = move.new.positions_um(0.25)
        low, high = (quarters[move.new.snap(centre + side * size / 2, 0.25)] for side in (-1, 1))
        monitor["center_um"][index] = float(low + high) / 2
        monitor["size_um"][index] = float(high - low)
    monitor.pop("mode_port", None)


def _moved_outline(vertices: Any, moves: list[Move]) -> list[list[float]]:
    """An edge that runs into the layers grows along its own direction."""
    moved = vertices + [move.shift_um for move in moves]
    for side, move in enumerate(moves):
        outside = np.array([move.side(x) for x in vertices[:, side]])
        for i in np.flatnonzero(outside):
            growth = move.face(vertices[i, side]) - move.shift_um - vertices[i, side]
            inner = [j for j in (i - 1, (i + 1) % len(vertices)) if outside[j] != outside[i]]
            if not inner:
                moved[i, side] += growth
            elif len(inner) == 1:
                edge = vertices[i] - vertices[inner[0]]
                moved[i] += edge * growth / edge[side]
    return [[float(u), float(v)] for u, v in moved]
