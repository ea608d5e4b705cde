"""The wire format's own layout: one headerless little-endian float32 file per monitor.

Its spectra are per unit amplitude of the first source, and its fluxes cover only the modelled side
of each mirror.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yeeflow.results.manifest import MonitorEntry
from yeeflow.results.recording import FluxData, MonitorData
from yeeflow.schemas.grid import AXES, Grid, cyclic_axes
from yeeflow.schemas.wire import PowerMonitor, Simulation


def first_amplitude(sim: Simulation) -> float:
    return (sim.sources[0].amplitude if sim.sources else 0.0) or 1.0


def mirror_factor(monitor: PowerMonitor, grid: Grid) -> int:
    """2 for each mirror across the flux plane that its window reaches."""
    factor = 1
    for i, index in enumerate(cyclic_axes(AXES.index(monitor.axis))):
        axis = grid.axes[index]
        low_um = 0.0
        if monitor.center_um and monitor.size_um:
            low_um = monitor.center_um[i] - monitor.size_um[i] / 2
        if axis.mirror and low_um <= axis.node_um(1) / 2:
            factor *= 2
    return factor


def scale(entry: MonitorEntry, sim: Simulation | None) -> float:
    """Physical value over stored value."""
    if sim is None or not entry.spectral:
        return 1.0
    amplitude = first_amplitude(sim)
    monitor = next(m for m in sim.monitors if m.name == entry.name)
    if monitor.type == "flux":
        return amplitude * amplitude * mirror_factor(monitor, Grid.of(sim))
    return amplitude


def write(path: Path, entry: MonitorEntry, data: MonitorData, sim: Simulation) -> None:
    values = data.watts if isinstance(data, FluxData) else data.values
    with np.errstate(over="ignore", invalid="ignore"):  # a diverged run is written as it is
        (values / scale(entry, sim)).astype(_dtype(entry)).tofile(path)


def read(
    path: Path,
    entry: MonitorEntry,
    variable: str,
    selection: tuple[int | slice, ...],
    sim: Simulation | None,
) -> NDArray[Any] | None:
    """Part of one variable, or None if the monitor lacks it."""
    # It is in watts, so it would give a wrong ratio with a flux that cannot be scaled.
    if variable == "launched" and entry.launched_w is not None and sim is not None:
        return np.array(entry.launched_w, float)[selection]
    if variable in ("launched", "intensity"):
        return None
    size, expected = path.stat().st_size, 4 * math.prod(entry.shape)
    if size != expected:
        raise OSError(f"it has {size} bytes, not {expected}")
    shape, dtype = entry.shape[:5], _dtype(entry)
    whole = np.memmap(path, dtype, "r", shape=shape) if size else np.empty(shape, dtype)
    stored = whole[:, entry.components.index(variable)] if entry.components else whole.astype(float)
    with np.errstate(over="ignore", invalid="ignore"):
        return np.array(stored[selection] * scale(entry, sim))


def _dtype(entry: MonitorEntry) -> str:
    return "<c8" if entry.type == "field_dft" else "<f4"
