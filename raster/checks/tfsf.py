"""A TFSF box's faces must meet only what its incident wave knows of: flat layers."""

from collections.abc import Iterator

import numpy as np

from yeeflow.raster.checks.media_probe import MediaProbe, span_um
from yeeflow.raster.checks.planes import clearance_issues, launch_refusal
from yeeflow.raster.checks.refusal import refusal
from yeeflow.schemas.grid import AXES, Axis, Grid, cyclic_axes
from yeeflow.schemas.issues import Issue
from yeeflow.schemas.wire import Simulation, TfsfBox
from yeeflow.schemas.wire.root_rules import fitting_parity


def issues(sim: Simulation, grid: Grid) -> Iterator[Issue]:
    boxes = {i: source for i, source in enumerate(sim.sources) if source.type == "tfsf_box"}
    if boxes:
        probe = MediaProbe(sim)
        for i, box in boxes.items():
            place = f"sources[{i}]"
            yield from list(_placement(place, box, grid)) or _media(place, box, grid, probe)


def _edges_um(box: TfsfBox, axis: Axis) -> tuple[float, float]:
    a = AXES.index(axis.name)
    return box.center_um[a] - box.size_um[a] / 2, box.center_um[a] + box.size_um[a] / 2


def _nodes(box: TfsfBox, axis: Axis) -> tuple[int, int]:
    low, high = _edges_um(box, axis)
    return axis.nearest_node(low), axis.nearest_node(high)


def _faces(box: TfsfBox, axis: Axis) -> list[int]:
    """Which of the low (0) and high (1) faces the box has across an axis."""
    nodes = _nodes(box, axis)
    if axis.name == box.axis:
        return [0, 1]
    if axis.n == 1 or (axis.wraps and nodes == (0, axis.n)):
        return []
    return [1] if axis.mirror and nodes[0] == 0 else [0, 1]


def _placement(place: str, box: TfsfBox, grid: Grid) -> Iterator[Issue]:
    for axis in grid.axes:
        if axis.bloch_k_per_um:
            problem = (
                f"is a TFSF box, at normal incidence, but bloch_k_per_um has a {axis.name} part"
            )
            yield refusal(place, problem, "Set bloch_k_per_um to 0, or use an oblique plane_wave.")
        parity = 0 if axis.name == box.axis else fitting_parity(box.polarization, axis)
        if axis.mirror not in (0, parity):
            yield refusal(
                "symmetry",
                f"is {axis.mirror} along {axis.name}, which the wave of {place} does not have",
                f"Set it to {parity} there.",
            )
        faces, (low, high) = _faces(box, axis), _nodes(box, axis)
        if faces and low == high:
            yield refusal(place, f"is under a cell wide along {axis.name}", "Enlarge size_um.")
        elif not axis.wraps or axis.name == box.axis:
            for face in faces:
                yield from clearance_issues(f"A face of {place}", axis, _edges_um(box, axis)[face])


def _media(place: str, box: TfsfBox, grid: Grid, probe: MediaProbe) -> Iterator[Issue]:
    normal = AXES.index(box.axis)
    axis, (low, high) = grid.axes[normal], _nodes(box, grid.axes[normal])
    whole = {normal: span_um(axis, low - 0.5, high + 0.5)}
    for a in cyclic_axes(normal):
        side = grid.axes[a]
        start, stop = _nodes(box, side)
        ends = (start - 1, stop + 1) if _faces(box, side) else (0, side.n)
        whole[a] = span_um(side, *ends)

    entry, leaving = (
        probe.one_medium(normal, whole | {normal: span_um(axis, node - 0.5, node + 0.5)})
        for node in ((low, high) if box.direction == "+" else (high, low))
    )
    if isinstance(entry, str) or not probe.media[entry].plain:
        yield launch_refusal(place, "entry face", entry, probe)
        return
    fix = "Enlarge or move the box: only layers that are flat across all of it may cross its faces."
    if isinstance(leaving, str):
        yield refusal(place, f"has an exit face that cuts {leaving}", fix)
        return
    # Each side face meets the other axis's faces at the edges, so all share one profile.
    for a in cyclic_axes(normal):
        side, nodes = grid.axes[a], _nodes(box, grid.axes[a])
        shells = [(nodes[0] - 1, nodes[0] + 0.5), (nodes[1] - 0.5, nodes[1] + 1)]
        if spans := [span_um(side, *shells[face]) for face in _faces(box, side)]:
            found = probe.layers(normal, whole | {a: np.concatenate(spans)})
            if isinstance(found, str):
                yield refusal(place, f"has a face across {side.name} that cuts {found}", fix)
