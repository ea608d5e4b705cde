"""How much data the monitors record."""

import math

from yeeflow.schemas.grid import Axis, Grid
from yeeflow.schemas.wire import Monitor


def output_bytes(monitor: Monitor, grid: Grid) -> int:
    """Bytes of float32 data, if the run goes to its step cap; to within a cell on each axis."""
    if monitor.type == "flux":
        return 4 * len(monitor.freqs_hz)
    if monitor.type == "field_dft":
        strides = monitor.interval_space or (1, 1, 1)
        spans = zip(grid.axes, monitor.center_um, monitor.size_um, strides, strict=True)
        points = math.prod(
            (cells_across(axis, c, size) - 1) // step + 1 for axis, c, size, step in spans
        )
        return 8 * len(monitor.freqs_hz) * len(monitor.fields) * points
    samples = max(1, grid.n_steps // monitor.interval_steps) if monitor.interval_steps else 1
    points = grid.num_cells if monitor.type == "field_snapshot" else 1
    return 4 * samples * len(monitor.fields) * points


def cells_across(axis: Axis, center_um: float, size_um: float) -> int:
    if axis.graded:
        return axis.snap(center_um + size_um / 2) - axis.snap(center_um - size_um / 2) + 1
    return max(1, round(min(size_um / axis.dl_um, axis.n)))
