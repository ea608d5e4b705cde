"""data.h5: one group per monitor, holding physical values with units and dimension scales."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from yeeflow.results.folder import MANIFEST_FILE
from yeeflow.results.hdf5_writing import new_hdf5
from yeeflow.results.labels import COORDINATE_UNITS, Labels, unit_of
from yeeflow.results.manifest import HDF5_FORMAT, HDF5_FORMAT_VERSION, MonitorEntry
from yeeflow.results.recording import FluxData, MonitorData, PhasorData

Selection = tuple[int | slice, ...]


def write(path: Path, input_sha256: str, monitors: Iterable[tuple[Labels, MonitorData]]) -> None:
    # The 1.8 file format has checksums on its metadata, and every MATLAB reads it.
    with new_hdf5(path, libver=("v108", "v108")) as file:
        file.attrs.update(format=HDF5_FORMAT, format_version=HDF5_FORMAT_VERSION)
        file.attrs["input_sha256"] = np.bytes_(input_sha256)  # of fixed length: under the checksum
        for labels, data in monitors:
            _write_monitor(file.create_group(labels.entry.name), labels, data)


def _variables(entry: MonitorEntry, data: MonitorData) -> dict[str, NDArray[Any]]:
    if isinstance(data, FluxData):
        spectra = data.watts, data.launched_w, data.intensity_w_per_um2
        named = zip(("flux", "launched", "intensity"), spectra, strict=True)
        return {name: np.asarray(values, float) for name, values in named if values is not None}
    dtype = np.complex64 if isinstance(data, PhasorData) else np.float32
    return {name: np.asarray(data.values[:, c], dtype) for c, name in enumerate(entry.components)}


def _write_monitor(group: h5py.Group, labels: Labels, data: MonitorData) -> None:
    group.attrs["type"] = labels.entry.type
    for name, values in labels.coordinates().items():
        scale = group.create_dataset(name, data=values, fletcher32=values.ndim > 0)
        scale.attrs["units"] = COORDINATE_UNITS[name[0]]
        if values.ndim:
            scale.make_scale(name)
    for name, values in _variables(labels.entry, data).items():
        dataset = group.create_dataset(name, data=values, fletcher32=True)
        dataset.attrs["units"] = unit_of(name)
        if point := labels.point(name):
            dataset.attrs["coordinates"] = " ".join(point)
        for dim, scale_name in zip(dataset.dims, labels.dims(name), strict=True):
            dim.attach_scale(group[scale_name])


def check(path: Path, input_sha256: str | None, entries: Iterable[MonitorEntry]) -> None:
    """Raises unless the file is of this spec, and holds every array that the entries promise."""
    with h5py.File(path, locking=False) as file:
        if input_sha256 and file.attrs.get("input_sha256") != input_sha256.encode():
            raise OSError(f"it and {MANIFEST_FILE} are of different runs")
        for entry in entries:
            for variable in entry.components or ["flux"]:
                _dataset(file, entry, variable)


def read(
    path: Path, entry: MonitorEntry, variable: str, selection: Selection
) -> NDArray[Any] | None:
    """Part of one variable, or None if the monitor lacks it."""
    with h5py.File(path, locking=False) as file:
        if variable in ("launched", "intensity") and variable not in _member(file, entry.name):
            return None
        return np.asarray(_dataset(file, entry, variable)[selection])


def _member(group: h5py.Group, name: str) -> Any:
    """Links are not followed, since they can lead to other files."""
    if "/" in name or not isinstance(group.get(name, getlink=True), h5py.HardLink):
        raise OSError(f"it has no {name[:300]}")
    return group[name]


def _dataset(file: h5py.File, entry: MonitorEntry, variable: str) -> h5py.Dataset:
    dataset = _member(_member(file, entry.name), variable)
    if (
        dataset.shape != (entry.shape[0], *entry.shape[2:5])
        or dataset.dtype.kind != ("c" if entry.type == "field_dft" else "f")
        or dataset.external
        or dataset.is_virtual
    ):
        raise OSError(f"{entry.name}/{variable} is not the array that the manifest describes")
    return dataset
