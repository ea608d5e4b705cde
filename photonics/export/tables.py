"""Labelled arrays as CSV, NetCDF and MATLAB files."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from yeeflow.results.csv_text import text_cell
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.issues import YeeflowError

if TYPE_CHECKING:
    import xarray as xr

Datasets = Iterable[tuple[str, "xr.Dataset"]]
MAX_CSV_VALUES = 10_000_000  # of one monitor
MAX_MAT_BYTES = 2**31 - 2**20  # of one variable, in MATLAB's version 5 format
CONVENTION = "phasors vary as exp(-iwt)"


def write_csv(folder: Path, datasets: Datasets) -> None:
    """Variables on the same points share a file. Most components have points of their own."""
    for name, dataset in datasets:
        if (count := sum(each.size for each in dataset.data_vars.values())) > MAX_CSV_VALUES:
            raise too_large(f"{name} has {count:,} values; a CSV export takes {MAX_CSV_VALUES:,}.")
        groups: dict[tuple[Any, ...], list[str]] = {}
        for variable in dataset.data_vars:
            groups.setdefault(dataset.variables[variable].dims, []).append(str(variable))
        for variables in groups.values():
            suffix = "." + "_".join(variables) if len(groups) > 1 else ""
            _write_rows(folder / f"{name}{suffix}.csv", [dataset[each] for each in variables])


def write_netcdf(folder: Path, datasets: Datasets) -> None:
    """NetCDF has no complex numbers, so each becomes NAME_re and NAME_im."""
    import xarray as xr

    for name, dataset in datasets:
        parts = {
            f"{variable}{suffix}": (array.dims, values, array.attrs)
            for variable, array in dataset.variables.items()
            if variable in dataset.data_vars
            for suffix, values in real_parts(array.values).items()
        }
        plain = xr.Dataset(parts, dataset.coords, dataset.attrs | {"convention": CONVENTION})
        # In memory first, since HDF5 crashes on a write that fails.
        (folder / f"{name}.nc").write_bytes(plain.to_netcdf(engine="h5netcdf"))


def write_mat(folder: Path, datasets: Datasets) -> None:
    """One struct for each monitor, with its arrays, their coordinates, `dims` and `units`."""
    from scipy.io import savemat

    structs: dict[str, Any] = {}
    for name, dataset in datasets:
        if dataset.nbytes > MAX_MAT_BYTES:
            raise too_large(f"{name} has {dataset.nbytes:,} bytes; a .mat variable holds 2 GB.")
        arrays = {str(key): array for key, array in dataset.variables.items()}
        key = re.sub(r"^(?![A-Za-z])", "m", re.sub(r"[^A-Za-z0-9]", "_", name))[:55]
        structs[key if key not in structs else f"{key}_{len(structs)}"] = {
            # An array of objects becomes a cell array, whose texts are not padded.
            **{
                k: a.values.astype(object) if a.dtype.kind in "UO" else a.values
                for k, a in arrays.items()
            },
            "name": name,
            "dims": {str(k): " ".join(map(str, arrays[str(k)].dims)) for k in dataset.data_vars},
            "units": {k: a.attrs.get("units", "") for k, a in arrays.items()},
            "convention": CONVENTION,
        }
    savemat(folder / "result.mat", structs, oned_as="column")


def real_parts(values: Any) -> dict[str, Any]:
    return {"_re": values.real, "_im": values.imag} if np.iscomplexobj(values) else {"": values}


def too_large(message: str) -> YeeflowError:
    return YeeflowError("invalid-argument", message, "Use netcdf, or name smaller monitors.")


def _write_rows(path: Path, arrays: list[xr.DataArray]) -> None:
    import pandas as pd

    first = arrays[0]
    columns: dict[str, Any] = {}
    for dim in first.dims:
        values = first[dim].broadcast_like(first).transpose(*first.dims).values.ravel()
        is_text = values.dtype.kind in "UO"
        columns[_heading(dim, first[dim])] = [*map(text_cell, values)] if is_text else values
        if dim == "f":
            columns["wavelength (um)"] = C0 / UM / values
    for array in arrays:
        for suffix, values in real_parts(array.values.ravel()).items():
            columns[_heading(f"{array.name}{suffix}", array)] = values
    pd.DataFrame(columns).to_csv(path, index=False, lineterminator="\n")


def _heading(name: object, array: xr.DataArray) -> str:
    return f"{name} ({array.attrs['units']})" if "units" in array.attrs else str(name)
