"""smatrix.json: an S-matrix in full, in the phase convention of all other results."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, Field, model_validator

from yeeflow.results.manifest import Sane
from yeeflow.results.stored import read_record
from yeeflow.results.user_folder import publish_text
from yeeflow.schemas.arrays import Complexes
from yeeflow.schemas.wire.base import Array, Float, Text, distinct, require

if TYPE_CHECKING:
    import xarray as xr

MATRIX_FILE = "smatrix.json"
_Part = Array[Array[Array[Annotated[Float, Field(gt=-1e100, lt=1e100)] | None]]]


class _Matrix(BaseModel, defer_build=True):
    format: Literal["yeeflow.smatrix"] = "yeeflow.smatrix"
    format_version: Literal[1] = 1
    convention: str = "exp(-iwt); s[frequency][out][in]; null where not simulated"
    ports: Annotated[Array[Text], AfterValidator(distinct)]
    freqs_hz: Array[Sane]
    s_real: _Part
    s_imag: _Part

    @property
    def s(self) -> Complexes:
        return np.asarray(np.array(self.s_real, float) + 1j * np.array(self.s_imag, float))

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        shape = len(self.freqs_hz), len(self.ports), len(self.ports)
        parts = np.array([self.s_real, self.s_imag], float)
        require(parts.shape[1:] == shape, "S does not fit its ports and frequencies")
        require(np.isfinite(self.s).any(), "no entry of S is known")
        return self


def write_matrix(folder: Path, freqs_hz: Sequence[float], names: list[str], s: Complexes) -> Path:
    real, imag = (np.where(np.isnan(s), np.array(None), p).tolist() for p in (s.real, s.imag))
    keys: dict[str, Any] = {"ports": names, "freqs_hz": [*map(float, freqs_hz)]}
    # Unchecked, since a run that diverged is written as it is.
    matrix = _Matrix.model_construct(**keys, s_real=real, s_imag=imag)
    publish_text(folder / MATRIX_FILE, matrix.model_dump_json(warnings=False) + "\n")
    return folder / MATRIX_FILE


def read_matrix(folder: Path) -> "xr.DataArray":
    import xarray as xr

    matrix = read_record(_Matrix, folder, MATRIX_FILE)
    freqs_hz, names = list(matrix.freqs_hz), list(matrix.ports)
    return xr.DataArray(matrix.s, [("f", freqs_hz), ("port_out", names), ("port_in", names)])
