"""A cell of a layout file as solids and ports."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yeeflow.photonics.gds.cell import FlatCell, Layer, read_cell
from yeeflow.photonics.gds.guides import Footprints
from yeeflow.photonics.gds.ports import DrawnPort, marked_ports, open_ends
from yeeflow.photonics.gds.stack import StackLayer, footprint, solids
from yeeflow.photonics.user_files import FilePath, blamed_on
from yeeflow.schemas.issues import Issue, YeeflowError, abridged
from yeeflow.schemas.wire import Polygon


@dataclass(frozen=True)
class Drawing:
    """Coordinates are the file's, in µm."""

    cell: str
    bounds_um: tuple[tuple[float, float], tuple[float, float]]
    shapes: dict[str, tuple[Polygon, ...]]  # by the stack's names
    ports: tuple[DrawnPort, ...]
    unused_layers: tuple[Layer, ...]
    issues: tuple[Issue, ...]
    footprints: Footprints

    def open_ends(self) -> tuple[DrawnPort, ...]:
        """A guess at the ports, from the shapes alone."""
        return open_ends(self.footprints)


def read_layout(
    path: FilePath,
    cell: str | None = None,
    stack: Sequence[StackLayer] = (),
    *,
    path_in_spec: str | None = None,
) -> Drawing:
    """With no stack, layer 1/0 is 220 nm of silicon."""
    with blamed_on(path_in_spec):
        return _draw(read_cell(path, cell), tuple(stack) or (StackLayer(),))


@functools.lru_cache(8)
def _draw(cell: FlatCell, stack: tuple[StackLayer, ...]) -> Drawing:
    names = [level.name for level in stack]
    if len(set(names)) < len(names):
        message = f"Two layers of the stack share a name: {', '.join(names)[:300]}."
        raise YeeflowError("invalid-argument", message, "Give each layer its own name.")
    drawn = {level: footprint(cell, level) for level in stack}
    shapes = {level.name: tuple(solids(cell, level, drawn[level])) for level in stack}
    if empty := [name for name in names if not shapes[name]]:
        message = f"Nothing is left of the stack's layer {empty[0][:80]!r}."
        raise YeeflowError("gds-layer-missing", message, "Check its minus and its etches.")
    points = np.concatenate([polygon for region in drawn.values() for polygon in region]).round(6)
    (x0, y0), (x1, y1) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    ports, issues = marked_ports(cell, drawn)
    used = {
        layer
        for level in stack
        for layer in (level.layer, *level.minus, *(etch.layer for etch in level.etches))
    }
    unused = tuple(sorted(cell.polygons.keys() - used))
    return Drawing(
        cell.name, ((x0, y0), (x1, y1)), shapes, ports, unused, tuple(abridged(issues)), drawn
    )
