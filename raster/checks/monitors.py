"""Monitors whose numbers would mean nothing."""

from collections.abc import Iterator

from yeeflow.raster.checks.planes import clearance_issues
from yeeflow.raster.checks.refusal import refusal
from yeeflow.schemas.grid import AXES, Grid, yee_offset
from yeeflow.schemas.issues import Issue
from yeeflow.schemas.wire import ProfileMonitor, Simulation, SourceTime

BAND_FWIDTHS = 12
CARRIER_TOLERANCE = 1e-9


def issues(sim: Simulation, grid: Grid) -> Iterator[Issue]:
    for i, monitor in enumerate(sim.monitors):
        place = f"monitors[{i}]"
        if sim.sources and (monitor.type == "flux" or monitor.type == "field_dft"):
            yield from _frequencies(place, monitor.freqs_hz, sim.sources[0].source_time, grid)
        if monitor.type == "field_dft":
            yield from _snaps(place, monitor, grid)
        if monitor.type == "flux" and (axis := grid.axes[AXES.index(monitor.axis)]).graded:
            yield from clearance_issues(f"{place}.position_um", axis, monitor.position_um)


def _frequencies(
    place: str, freqs_hz: tuple[float, ...], first: SourceTime, grid: Grid
) -> Iterator[Issue]:
    f0 = first.freq0_hz
    worst = max(freqs_hz, key=lambda f: abs(f - f0))
    if first.type == "cw" and abs(worst - f0) > CARRIER_TOLERANCE * f0:
        yield refusal(
            f"{place}.freqs_hz",
            f"has {worst} Hz, but the first source is CW at {f0} Hz",
            "Record only that frequency, or use a gaussian_pulse for a spectrum.",
        )
    elif first.type != "cw" and abs(worst - f0) > BAND_FWIDTHS * first.fwidth_hz:
        yield refusal(
            f"{place}.freqs_hz",
            f"has {worst:.6g} Hz, over {BAND_FWIDTHS} fwidth from the first source's {f0:.6g} Hz",
            "Raise fwidth_hz, move freq0_hz, or drop that frequency.",
        )
    elif max(freqs_hz) * grid.dt_s >= 0.5:
        yield refusal(
            f"{place}.freqs_hz",
            f"has {max(freqs_hz):.6g} Hz, above the time step's limit of {0.5 / grid.dt_s:.4g} Hz",
            "Refine the mesh, or drop that frequency.",
        )


def _snaps(place: str, monitor: ProfileMonitor, grid: Grid) -> Iterator[Issue]:
    for a, axis in enumerate(grid.axes):
        offsets = {yee_offset(component, a) for component in monitor.fields}
        half_um = monitor.size_um[a] / 2
        for face_um in (monitor.center_um[a] - half_um, monitor.center_um[a] + half_um):
            cells = {axis.snap(face_um, offset) for offset in offsets}
            if len(cells) > 1:
                low, high = axis.node_um(max(cells)), axis.node_um(max(cells) + 1)
                yield refusal(
                    place,
                    f"has a face at {axis.name} = {face_um:.9g} µm, which snaps to different cells "
                    "for its components",
                    f"Put that face a quarter cell above a node, at {(3 * low + high) / 4:.9g} µm, "
                    "or record the components in separate monitors.",
                )
                break
