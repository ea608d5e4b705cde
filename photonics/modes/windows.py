"""Chooses the part of a plane on which modes are solved."""

import numpy as np

from yeeflow.photonics.modes.line import Line
from yeeflow.photonics.modes.plane import Plane, Span, Window
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import Axis
from yeeflow.schemas.issues import YeeflowError

MAX_CELLS = 600_000
SUBSTRATE = 0.8  # of the highest permittivity: a cladding this dense would hide the guide's modes
SAME = 0.999  # permittivities in a ratio nearer to 1 are of one medium


def window_of(plane: Plane, center_um: tuple[float, ...], size_um: tuple[float, ...]) -> Window:
    """From a centre and a size on the plane's axes in x, y, z order."""
    order = [sorted(plane.across).index(a) for a in plane.across]
    u, v = (
        _span(axis, center_um[i], size_um[i]) for axis, i in zip(plane.axes, order, strict=True)
    )
    return u, v


def check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        message = f"The cross-section has {cells} cells; the limit is {MAX_CELLS}."
        raise YeeflowError("spec-too-large", message, "Coarsen the mesh or shrink the window.")


def without_substrate(plane: Plane, window: Window) -> Window:
    """Leave out a wafer that fills an open edge, since the guide's modes lie below all of its."""
    spans = [list(span) for span in window]
    for along, axis in enumerate(plane.axes):
        inside = plane.permittivity[:, slice(*spans[0]), slice(*spans[1])]
        lowest, highest = inside.min(axis=(0, 2 - along)), inside.max(axis=(0, 2 - along))
        for end in Line(axis, window[along]).open_ends:
            inward = -1 if end else 1
            spans[along][end] += inward * _wafer_cells(lowest[::inward], highest[::inward])
    return (spans[0][0], spans[0][1]), (spans[1][0], spans[1][1])


def _wafer_cells(lowest: Floats, highest: Floats) -> int:
    """From each row's range of permittivity, counted inward. 0 unless a buffer parts the wafer
    from a core: a substrate on which the core rests is a part of the guide.
    """
    edge, densest = lowest[0], highest.max()
    below = edge * (SAME if edge >= SAME * densest else SUBSTRATE)
    cells = int(np.argmax((lowest < below) | (SAME * highest > edge))) + 1
    if edge < SUBSTRATE * densest or not 1 < cells < len(lowest) - 4:
        return 0
    rest = highest[cells:]
    is_buffer = lowest[cells - 1 : cells + 1].min() > 0 and rest[0] < below
    has_core = (SAME * rest > np.minimum.accumulate(rest)).any()
    return cells if is_buffer and has_core else 0


def widened(plane: Plane, window: Window, by_um: float) -> Window:
    """Move each open edge outward, for as long as what it passes over stays the same."""
    spans = [list(span) for span in window]
    for along, axis in enumerate(plane.axes):
        strip = plane.permittivity.take(range(*spans[1 - along]), axis=2 - along)
        strip = np.moveaxis(strip, 1 + along, 0)
        for end in Line(axis, window[along]).open_ends:
            edge, step = (spans[along][1] - 1, 1) if end else (spans[along][0], -1)
            reached = edge
            while (
                0 <= reached + step < axis.samples
                and abs(axis.node_um(reached) - axis.node_um(edge)) < by_um - 1e-9
                and np.allclose(strip[reached + step], strip[edge])
            ):
                reached += step
            # A guide that lies off a mirror must not meet its own image.
            spans[along][end] = reached + 1 if end else max(reached, int(bool(axis.mirror)))
    return (spans[0][0], spans[0][1]), (spans[1][0], spans[1][1])


def _span(axis: Axis, center_um: float, size_um: float) -> Span:
    if axis.n == 1:
        return 0, 1
    start = min(axis.nearest_node(center_um - size_um / 2 - 1e-9), axis.n - 1)
    stop = max(axis.nearest_node(center_um + size_um / 2 + 1e-9), start + 1)
    return start, axis.samples if stop == axis.n else stop
