"""A Scene's monitors as wire monitors."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from yeeflow.photonics.scene import optics
from yeeflow.photonics.scene.domain import region_of
from yeeflow.photonics.scene.frame import Frame
from yeeflow.photonics.scene.problems import refused
from yeeflow.photonics.scene.solids import TOUCH_UM
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import AXES, Axis, cyclic_axes

Written = dict[str, Any]
GATE_PERIODS = 2  # of the window that opens at a field monitor's `after`


def monitors_of(frame: Frame) -> list[tuple[str, Written]]:
    """Each with its path in the Scene."""
    return [
        (f"monitors[{i}]", written)
        for i, monitor in enumerate(frame.draft.scene.monitors)
        for written in _written(frame, monitor, f"monitors[{i}]")
    ]


def _written(frame: Frame, monitor: optics.Monitor, path: str) -> Iterator[Written]:
    named = {"name": monitor.name}
    if monitor.type == "probe":
        centre = frame.point(monitor.center, f"{path}.center")
        yield named | {"type": "field_time", "center_um": centre, "fields": monitor.fields}
        return
    if monitor.type == "snapshot":
        steps = max(1, round(monitor.every / frame.grid.dt_s)) if monitor.every else 0
        yield named | {"type": "field_snapshot", "fields": monitor.fields, "interval_steps": steps}
        return
    spectral: Written = named | {"freqs_hz": monitor.band or frame.draft.scene.band}
    region = region_of(monitor)
    if monitor.type == "field":
        yield spectral | _field(frame, monitor, region, path)
    elif monitor.type == "flux":
        yield spectral | _flux(
            frame, frame.draft.varying(monitor.axis, f"{path}.axis"), region, path
        )
    else:
        frame.region(region, path)
        faces = [
            (a, end) for a in frame.draft.axes for end in (0, 1) if np.isfinite(region[a, end])
        ]
        if not faces or any(
            np.isinf(region[a]).any() and frame.draft.is_open(a) for a in frame.draft.axes
        ):
            fix = "Give center and size, or a range along each open axis."
            raise refused("scene-invalid", path, "is not closed", fix)
        for axis, end in faces:
            face = region.copy()
            face[axis] = region[axis, end]
            if face[axis, 0] > 0 or not frame.draft.mirror(axis):
                name = f"{monitor.name}.{AXES[axis]}{'mp'[end]}"
                yield spectral | _flux(frame, axis, face, path) | {"name": name}


def _flux(frame: Frame, axis: int, region: Floats, path: str) -> Written:
    inside, across = frame.region(region, path), list(cyclic_axes(axis))
    written = {"type": "flux", "axis": AXES[axis], "position_um": float(inside[axis, 0])}
    if np.isinf(region[[a for a in across if a in frame.draft.axes]]).all():
        return written
    window = inside[across]
    for a in filter(frame.draft.mirror, across):
        if region[a, 0] > -TOUCH_UM and inside[a, 0] <= frame.grid.axes[a].widths_um[0] / 2:
            problem = f"starts on the mirror at {AXES[a]} = 0, so it would count its image too"
            fix = f"Centre it on {AXES[a]} = 0 and halve its flux, or drop the mirror."
            raise refused("scene-invalid", path, problem, fix)
    if not np.ptp(window, axis=1).all():
        raise refused("scene-invalid", path, "has a window of no area", "Give it a size above 0.")
    return written | {
        "center_um": window.mean(axis=1).tolist(),
        "size_um": np.ptp(window, axis=1).tolist(),
    }


def _field(frame: Frame, monitor: optics.FieldMonitor, region: Floats, path: str) -> Written:
    inside = frame.region(region, path, clipped=True)
    ends = np.array([_quarters_um(axis, *inside[a]) for a, axis in enumerate(frame.grid.axes)])
    gate = {"start_s": monitor.after, "width_s": GATE_PERIODS / frame.draft.palette.middle_hz}
    return {
        "type": "field_dft",
        "center_um": ends.mean(axis=1).tolist(),
        "size_um": np.ptp(ends, axis=1).tolist(),
        "fields": monitor.fields,
        "apodization": gate if monitor.after else None,
    }


def _quarters_um(axis: Axis, low_um: float, high_um: float) -> Floats:
    """A quarter cell above the nearest nodes, where all components snap to the same cells."""
    return axis.positions_um(0.25)[[axis.snap(low_um), axis.snap(high_um)]]
