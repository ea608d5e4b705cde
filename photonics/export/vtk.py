"""Fields as rectilinear grids in VTK's legacy binary format, for ParaView and VisIt."""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from yeeflow.photonics.export.tables import Datasets, real_parts, too_large
from yeeflow.schemas.issues import YeeflowError

MAX_FILES = 10_000  # of one monitor


def write_vtk(folder: Path, datasets: Datasets) -> None:
    """A numbered series for each component, on its own Yee positions."""
    for name, dataset in datasets:
        arrays = [dataset[str(variable)] for variable in dataset.data_vars]
        if arrays[0].ndim != 4:
            message = f"{name} is not a field over space, so VTK cannot hold it."
            raise YeeflowError("invalid-argument", message, "Use csv, netcdf or mat for it.")
        if (count := len(arrays) * len(arrays[0])) > MAX_FILES:
            raise too_large(f"{name} needs {count:,} VTK files; the limit is {MAX_FILES:,}.")
        for array in arrays:
            for number, frame in enumerate(array):
                with (folder / f"{name}.{array.name}.{number:04d}.vtk").open("wb") as stream:
                    _write_frame(
                        stream, frame, {"f": "frequency_hz", "t": "time_s"}[str(array.dims[0])]
                    )


def _write_frame(stream: BinaryIO, frame: Any, label: str) -> None:
    def section(heading: str, values: Any, dtype: str) -> None:
        stream.write(f"{heading}\n".encode() + np.asarray(values, dtype).tobytes() + b"\n")

    title = f"{frame.name} in {frame.attrs['units']}, positions in um"
    stream.write(
        f"# vtk DataFile Version 3.0\n{title}\nBINARY\nDATASET RECTILINEAR_GRID\n".encode()
    )
    section(f"FIELD FieldData 1\n{label} 1 1 double", frame[label[0]], ">f8")
    stream.write("DIMENSIONS {} {} {}\n".format(*frame.shape[::-1]).encode())
    for axis in "xyz":
        section(f"{axis.upper()}_COORDINATES {frame.sizes[axis]} double", frame[axis], ">f8")
    parts = real_parts(frame.values)
    if len(parts) > 1:
        parts["_abs"] = abs(frame.values)
    stream.write(f"POINT_DATA {frame.size}\nFIELD FieldData {len(parts)}\n".encode())
    for suffix, values in parts.items():
        section(f"{frame.name}{suffix} 1 {frame.size} float", values, ">f4")
