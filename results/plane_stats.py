"""Statistics of a field on one plane, at one frequency or time."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from yeeflow.results.answers import omitted
from yeeflow.results.description import DERIVED, derived_of
from yeeflow.results.labels import stagger
from yeeflow.results.manifest import MonitorEntry
from yeeflow.results.result import Result
from yeeflow.schemas.grid import AXES
from yeeflow.schemas.issues import YeeflowError

PARTS: dict[str, Callable[[Any], Any]] = {
    "real": np.real,
    "imag": np.imag,
    "abs": np.abs,
    "phase": np.angle,
}


class Cut(BaseModel):
    axis: str
    value_um: float


class FieldStats(BaseModel):
    """`cut` and `peak_at_um` name a cell by its low node; `peak_sample_um` is where the component
    itself lies in the peak's cell.
    """

    monitor: str
    field: str
    val: str
    plane_axes: list[str]
    shape: list[int]
    aborted: bool
    freq_hz: float | None = omitted()
    time_s: float | None = omitted()
    cut: Cut
    min: float | None = omitted()
    max: float | None = omitted()
    mean: float | None = omitted()
    abs_max: float | None = omitted()
    sample_sum_squares: float | None = omitted()
    nonfinite_count: int | None = omitted()
    peak_at_um: dict[str, float] | None = omitted()
    peak_sample_um: dict[str, float] | None = omitted()
    error: str | None = omitted()


def plane_stats(
    result: Result,
    monitor: str,
    field: str = "Ex",
    val: str = "abs",
    freq_hz: float | None = None,
    time_s: float | None = None,
    axis: str | None = None,
    pos_um: float | None = None,
) -> FieldStats:
    entry, grid = result.entry(monitor), result.contents.grid
    _check_request(entry, field, val, axis, [freq_hz, time_s, pos_um])
    nodes_um = {
        AXES[a]: grid.positions_um(a, entry.cells[a], 0.0) + result.origin_um[a] for a in (2, 1, 0)
    }
    flat = [name for name, nodes in nodes_um.items() if len(nodes) == 1]
    axis = axis or (flat[0] if len(flat) == 1 else "z")
    cut = _nearest(nodes_um[axis], pos_um, len(nodes_um[axis]) // 2)
    if entry.spectral:
        rows = np.array(entry.freqs_hz)
        row = _nearest(rows, freq_hz, 0)
    else:
        rows = np.array(entry.sample_steps) * result.contents.run.dt_s
        row = _nearest(rows, time_s, len(rows) - 1)
    selection = (row, *(cut if name == axis else slice(None) for name in nodes_um))
    with np.errstate(over="ignore", invalid="ignore"):
        samples = _samples(result, monitor, field, selection)
        plane = PARTS[val](samples)
        finite = np.isfinite(samples) & np.isfinite(plane * plane)
    stats = FieldStats(
        monitor=monitor,
        field=field,
        val=val,
        plane_axes=[name for name in nodes_um if name != axis],
        shape=list(plane.shape),
        aborted=result.contents.run.aborted,
        freq_hz=rows[row] if entry.spectral else None,
        time_s=None if entry.spectral else rows[row],
        cut=Cut(axis=axis, value_um=nodes_um[axis][cut]),
    )
    if not finite.any():
        stats.error = "No value on this plane is finite: the run diverged."
        return stats
    _add_statistics(stats, plane[finite], plane.size)
    peak = np.unravel_index(np.where(finite, np.abs(plane), -1).argmax(), plane.shape)
    indices = dict(zip(stats.plane_axes, map(int, peak), strict=True))
    stats.peak_at_um = {name: float(nodes_um[name][i]) for name, i in indices.items()}
    if field in entry.components:
        stats.peak_sample_um = {
            name: float(
                grid.positions_um(a, entry.cells[a], stagger(field, name))[indices.get(name, cut)]
                + result.origin_um[a]
            )
            for a, name in enumerate(AXES)
        }
    return stats


def _check_request(
    entry: MonitorEntry, field: str, val: str, axis: str | None, numbers: list[float | None]
) -> None:
    fields = [*entry.components, *derived_of(entry)]
    if not entry.cells:
        problem = f"{entry.name} is a {entry.type} monitor, which has no plane."
        fix = "Use get_spectrum for a flux, and measure with a resonance metric for a probe."
    elif not entry.shape[0]:
        problem, fix = f"{entry.name} recorded no samples.", "Run the simulation again."
    elif field not in fields:
        problem, fix = f"{entry.name} has no field {field[:80]!r}.", f"Use {', '.join(fields)}."
    elif val not in PARTS:
        problem, fix = f"val cannot be {val[:80]!r}.", f"Use {', '.join(PARTS)}."
    elif axis not in (None, *AXES):
        problem, fix = f"axis cannot be {str(axis)[:80]!r}.", "Use x, y or z."
    elif not all(number is None or math.isfinite(number) for number in numbers):
        problem, fix = "freq, time and pos must be finite.", "Give hertz, seconds and µm."
    else:
        return
    raise YeeflowError("invalid-argument", problem, fix)


def _nearest(values: NDArray[Any], wanted: float | None, default: int) -> int:
    if wanted is None:
        return default
    return int(np.abs(values - np.clip(wanted, values.min(), values.max())).argmin())


def _samples(
    result: Result, monitor: str, field: str, selection: tuple[int | slice, ...]
) -> NDArray[Any]:
    parts = [result.read(monitor, name, selection) for name in DERIVED.get(field, [field])]
    wide = np.array(parts, np.result_type(parts[0], float))  # squares overflow float32
    if field not in DERIVED:
        return np.asarray(wide[0])
    squares = (np.abs(wide) ** 2).sum(axis=0)
    return np.asarray(squares if field == "intensity" else np.sqrt(squares))


def _add_statistics(stats: FieldStats, values: NDArray[Any], size: int) -> None:
    stats.min, stats.max, stats.mean = (
        float(values.min()),
        float(values.max()),
        float(values.mean()),
    )
    stats.abs_max = float(np.abs(values).max())
    stats.sample_sum_squares = float((values**2).sum())
    stats.nonfinite_count = size - values.size
