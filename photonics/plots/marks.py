"""A spec's sources, monitors and ports as boxes to draw, with their mirror images."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from yeeflow.photonics.layout import Layout, Port
from yeeflow.raster.shapes.shape import TOUCH_UM
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import AXES, cyclic_axes, sorted_axes
from yeeflow.schemas.wire.monitors import Monitor
from yeeflow.schemas.wire.sources import Source

MAX_MARKS = 300


@dataclass(frozen=True)
class Mark:
    kind: str
    name: str
    box_um: Floats  # (axes, 2), in the Simulation's coordinates
    heading: tuple[int, str] | None = None  # the axis and direction of an arrow


def marks_of(layout: Layout) -> list[Mark]:
    sim, ports = layout.simulation, {port.name for port in layout.ports}
    driven = layout.driven[0] if layout.driven else None
    marks = [
        *(mark for monitor in sim.monitors[:MAX_MARKS] for mark in _monitor(monitor, ports)),
        *(_port(port, port.name == driven) for port in layout.ports[:MAX_MARKS]),
        *map(_source, sim.sources[:MAX_MARKS]),
    ]
    for axis in np.flatnonzero(sim.symmetry).tolist():
        marks = [each for mark in marks for each in _with_image(mark, axis, marks)]
    return marks


def _with_image(mark: Mark, axis: int, marks: list[Mark]) -> list[Mark]:
    """What reaches a mirror goes on through it. A port's image is a port of its own."""
    (low, high), box = mark.box_um[axis], mark.box_um.copy()
    paired = mark.kind == "port" and any(
        other.kind == "port" and np.allclose(other.box_um[axis], (-high, -low)) for other in marks
    )
    if paired or high < 0:
        return [mark]
    if low <= TOUCH_UM:
        box[axis] = -high, high
        return [replace(mark, box_um=box)]
    box[axis] = -high, -low
    turned = mark.heading and mark.heading[0] == axis
    return [mark, Mark(mark.kind, "", box, None if turned or mark.kind == "port" else mark.heading)]


def _box(center_um: Sequence[float], size_um: Sequence[float] = (0, 0, 0)) -> Floats:
    return np.asarray(np.array(center_um)[:, None] + np.outer(size_um, [-0.5, 0.5]))


def _plane(axis: int, position_um: float) -> Floats:
    box = _box((0, 0, 0), (1e12,) * 3)
    box[axis] = position_um
    return box


def _source(source: Source) -> Mark:
    if source.type == "point_dipole":
        return Mark("source", source.polarization, _box(source.center_um))
    axis = AXES.index(source.axis)
    if source.type == "tfsf_box":
        box = _box(source.center_um, source.size_um)
    else:
        box = _plane(axis, source.position_um)
    return Mark("source", source.polarization, box, (axis, source.direction))


def _monitor(monitor: Monitor, ports: set[str]) -> Iterator[Mark]:
    if monitor.type == "flux":
        box = _plane(axis := AXES.index(monitor.axis), monitor.position_um)
        if monitor.center_um and monitor.size_um:
            box[list(cyclic_axes(axis))] = _box(monitor.center_um, monitor.size_um)
        yield Mark("monitor", monitor.name, box)
    elif monitor.type == "field_time":
        yield Mark("monitor", monitor.name, _box(monitor.center_um))
    elif monitor.type == "field_dft" and monitor.name not in ports:
        yield Mark("monitor", monitor.name, _box(monitor.center_um, monitor.size_um))


def _port(port: Port, driven: bool) -> Mark:
    box = _plane(port.axis, port.position_um)
    box[list(sorted_axes(port.axis))] = _box(port.center_um, port.size_um)
    inward = port.axis, "+" if port.outward == "-" else "-"
    return Mark("port", port.name, box, inward if driven else None)
