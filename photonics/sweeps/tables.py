"""A sweep's table as an xarray Dataset and as CSV."""

import csv
import io
import math
from typing import Any

import numpy as np
import xarray as xr

from yeeflow.photonics.sweeps.record import Reading, Row, Sweep
from yeeflow.results.csv_text import text_cell


def to_dataset(sweep: Sweep) -> xr.Dataset:
    """A spectrum T runs along `T_f`; if points differ in their frequencies, along `T_index`."""
    data = xr.Dataset(coords={"point": np.array([row.point for row in sweep.rows], int)})
    data.attrs.update(format=sweep.format, format_version=sweep.format_version)
    for name, unit in sweep.variables.items():
        values = [row.at[name] for row in sweep.rows]
        kind = str if any(isinstance(value, str | bool) for value in values) else float
        data.coords[name] = "point", np.array(values, kind), {"units": unit} if unit else {}
    for name in sweep.metrics:
        _add_metric(data, name, [row.readings.get(name) for row in sweep.rows])
        data[name].attrs["units"] = sweep.unit_of(name) or "1"
    for name, texts in zip(_NOTES, zip(*map(_notes, sweep.rows), strict=True), strict=False):
        data[name] = "point", np.array(texts, str)
    return data


def to_csv(sweep: Sweep) -> str:
    """One line for each point, and for each frequency or index of the metrics that have several."""
    by_row = [{name: _entries(r) for name, r in row.readings.items()} for row in sweep.rows]
    used = {key[0] for found in by_row for entries in found.values() for key in entries}
    axes = [axis for axis in ("freq_hz", "index") if axis in used]
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    variables, metrics = (map(sweep.heading, names) for names in (sweep.variables, sweep.metrics))
    writer.writerow(map(text_cell, ["point", *variables, *axes, *metrics, *_NOTES]))
    for row, found in zip(sweep.rows, by_row, strict=True):
        keys = sorted({key for entries in found.values() for key in entries} - {_ALONE})
        for key in keys or [_ALONE]:
            cells: list[Any] = [row.point, *(row.at[name] for name in sweep.variables)]
            cells += [key[1] if axis == key[0] else "" for axis in axes]
            for entries in (found.get(name, {}) for name in sweep.metrics):
                cells.append(entries.get(key, entries.get(_ALONE, "")))
            cells += _notes(row)
            writer.writerow(text_cell(c) if isinstance(c, str) else c for c in cells)
    return out.getvalue()


_NOTES = ("error", "warning", "folder")
_ALONE = ("", 0.0)


def _notes(row: Row) -> tuple[str, str, str]:
    return row.error_text, row.warning or "", row.folder or ""


def _entries(reading: Reading) -> dict[tuple[str, float], float]:
    if not isinstance(reading.value, list):
        return {_ALONE: reading.value}
    if reading.is_spectrum and len(set(freqs := reading.freqs_hz or ())) == len(freqs):
        return {("freq_hz", f): value for f, value in zip(freqs, reading.value, strict=True)}
    return {("index", i): value for i, value in enumerate(reading.value)}


def _add_metric(data: xr.Dataset, name: str, readings: list[Reading | None]) -> None:
    found = [reading for reading in readings if reading]
    values = _padded([reading.values if reading else [] for reading in readings])
    if not any(isinstance(reading.value, list) for reading in found):
        data[name] = "point", values[:, 0]
    elif all(r.is_spectrum and r.freqs_hz == found[0].freqs_hz for r in found):
        data.coords[f"{name}_f"] = f"{name}_f", found[0].freqs_hz, {"units": "Hz"}
        data[name] = ("point", f"{name}_f"), values
    else:
        data[name] = ("point", f"{name}_index"), values
        if all(reading.is_spectrum for reading in found):
            freqs_hz = _padded([(reading and reading.freqs_hz) or [] for reading in readings])
            data.coords[f"{name}_f"] = data[name].dims, freqs_hz, {"units": "Hz"}


def _padded(lists: list[list[float]]) -> Any:
    width = max([1, *map(len, lists)])
    return np.array([each + [math.nan] * (width - len(each)) for each in lists]).reshape(-1, width)
