"""A frequency monitor's values, by ascending wavelength."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from yeeflow.results.answers import omitted, spill
from yeeflow.results.result import Result
from yeeflow.schemas.constants import C0
from yeeflow.schemas.issues import YeeflowError

MAX_NUMBERS = 780  # 260 points of a flux spectrum; at most 25 bytes each


class Spectrum(BaseModel):
    """Values that are not finite are null. `files` holds whatever did not fit, as `note` says."""

    monitor: str
    wavelength_nm: list[float]
    freq_hz: list[float]
    value: list[Any] | None
    unit: str | None
    launched_w: list[float | None] | None = omitted()
    note: str | None = omitted()
    files: list[str] = []


def spectrum_of(result: Result, monitor: str) -> Spectrum:
    entry = result.entry(monitor)
    if not entry.spectral:
        message = f"{monitor} is a {entry.type} monitor, which has no frequencies."
        raise YeeflowError("invalid-argument", message, "Name a flux or field_dft monitor.")
    order = np.argsort(entry.freqs_hz)[::-1]
    freqs_hz = np.array(entry.freqs_hz)[order]
    arrays = {"freq_hz": freqs_hz, "wavelength_nm": C0 / freqs_hz * 1e9}
    unit = None
    if entry.type == "flux":
        unit = "W" if result.is_physical(monitor) else "per unit source amplitude"
        arrays["value"] = result.read(monitor, "flux")[order]
        if (launched := result.read_optional(monitor, "launched")) is not None:
            arrays["launched_w"] = launched[order]
    else:
        parts = [result.read(monitor, component)[order] for component in entry.components]
        arrays["value"] = np.stack(parts, axis=1)
    shown, note = _within_budget(arrays)
    return Spectrum(
        monitor=monitor,
        unit=unit,
        note=note,
        files=[_save(arrays)] if note else [],
        **{"value": None} | {name: _listed(array) for name, array in shown.items()},
    )


def _within_budget(arrays: dict[str, NDArray[Any]]) -> tuple[dict[str, NDArray[Any]], str | None]:
    if sum(array.size for array in arrays.values()) <= MAX_NUMBERS:
        return arrays, None
    values, count = arrays["value"], len(arrays["value"])
    shown = {
        name: array for name, array in arrays.items() if array.ndim == 1 and name != "launched_w"
    }
    rows = np.arange(count)
    if count * len(shown) > MAX_NUMBERS:
        rows = np.linspace(0, count - 1, 100).round().astype(int)
        if values.ndim == 1:
            rows = np.union1d(rows, [values.argmin(), values.argmax()])
    note = f"This shows {len(rows)} of {count} frequencies"
    note += ", the extremes among them." if values.ndim == 1 else ", and no values."
    note += f" The NumPy file in `files` has all of {', '.join(arrays)}."
    return {name: array[rows] for name, array in shown.items()}, note


def _listed(array: NDArray[Any]) -> Any:
    return np.where(np.isfinite(array), array.real.astype(object), np.array(None)).tolist()


def _save(arrays: dict[str, Any]) -> str:
    stream = io.BytesIO()
    np.savez(stream, **arrays)
    return spill(stream.getvalue(), ".npz")
