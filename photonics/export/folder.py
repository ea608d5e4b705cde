"""One export, into a new folder that appears whole or not at all."""

import contextlib
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from yeeflow.photonics.export import tables, vtk
from yeeflow.photonics.export.bin_folder import write_bin
from yeeflow.photonics.layout import lay_out, runnable
from yeeflow.photonics.scene.recognition import AnySpec
from yeeflow.results.folder import SIM_FILE
from yeeflow.results.result import Result
from yeeflow.results.stored import unreadable
from yeeflow.schemas.canonical import canonical_text
from yeeflow.schemas.issues import YeeflowError

if TYPE_CHECKING:
    import xarray as xr

Format = Literal["csv", "netcdf", "mat", "vtk", "bin", "wire"]
_WRITERS = {
    "csv": tables.write_csv,
    "netcdf": tables.write_netcdf,
    "mat": tables.write_mat,
    "vtk": vtk.write_vtk,
}


def export_data(source: Path, format: Format, monitors: Sequence[str], target: Path) -> list[Path]:
    """`source` holds a result or an S-matrix. With no monitors named, all that fit are written."""
    with _new_folder(target):
        if format in _WRITERS:
            _WRITERS[format](target, _datasets(source, monitors, format))
        elif monitors:
            message = f"The {format} format always holds every monitor."
            raise YeeflowError("invalid-argument", message, "Leave monitors out.", path="monitors")
        elif format == "bin":
            write_bin(target, Result(source))
        else:
            (target / SIM_FILE).write_bytes(canonical_text(Result(source).simulation).encode())
    return sorted(target.iterdir())


def export_spec(spec: AnySpec, target: Path) -> list[Path]:
    """The Simulation that a plain run of the spec solves, with its port's mode solved."""
    with _new_folder(target):
        (target / SIM_FILE).write_bytes(canonical_text(runnable(lay_out(spec))).encode())
    return [target / SIM_FILE]


def _datasets(
    source: Path, monitors: Sequence[str], format: Format
) -> Iterator[tuple[str, "xr.Dataset"]]:
    from yeeflow.photonics.ports.matrix_file import MATRIX_FILE, read_matrix  # ports load SciPy

    if (source / MATRIX_FILE).is_file():
        matrix = read_matrix(source)
        matrix["f"].attrs["units"] = "Hz"
        yield "smatrix", matrix.to_dataset(name="S")
        return
    result = Result(source)
    names = [name for name in result if format != "vtk" or result.entry(name).cells]
    if not (monitors or names):
        message = f"The result has no monitor that the {format} format can hold."
        raise YeeflowError("invalid-argument", message, "Choose another format.", path="format")
    for name in dict.fromkeys(monitors or names):
        if Path(name).name != name or name.startswith("."):  # a manifest can say anything
            raise unreadable(source, f"{name[:80]!r} cannot name a monitor")
        yield name, result[name]


@contextlib.contextmanager
def _new_folder(target: Path) -> Iterator[None]:
    try:
        existed = target.is_dir()
        if existed and any(target.iterdir()):
            raise YeeflowError("output-dir-in-use", f"{target} is not empty; nothing was changed.")
        target.mkdir(parents=True, exist_ok=True)
        try:
            yield
        except BaseException:
            shutil.rmtree(target, ignore_errors=True)
            if existed:
                target.mkdir(exist_ok=True)
            raise
    except (OSError, ValueError) as error:
        message = f"Cannot export to {target}: {str(error)[:300]}."
        raise YeeflowError("invalid-argument", message, "Choose another folder.") from None
