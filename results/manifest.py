"""manifest.json: what a result folder holds. Its keys are the same for both data layouts."""

import math
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import AXES, Axis
from yeeflow.schemas.wire.base import (
    Array,
    AxisName,
    Component,
    Count,
    Float,
    Index,
    Positive,
    require,
)

MANIFEST_VERSION = "1"
HDF5_FORMAT = "yeeflow-hdf5"
HDF5_FORMAT_VERSION = 1

DIMS = {
    "field_time": ("sample", "component"),
    "field_snapshot": ("sample", "component", "z", "y", "x"),
    "field_dft": ("freq", "component", "z", "y", "x", "complex"),
    "flux": ("freq",),
}

Sane = Annotated[Positive, Field(lt=1e100)]  # its multiples stay finite
Place = Annotated[Float, Field(gt=-1e100, lt=1e100)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class MonitorEntry(_Part):
    """One monitor's array: where it is, and what its indices stand for."""

    name: str
    type: Literal["field_time", "field_snapshot", "field_dft", "flux"]
    file: str
    dtype: Literal["float32", "float64"] = "float32"
    shape: Array[Index]
    components: Array[Component] = ()
    sample_steps: Array[Index] = ()
    freqs_hz: Array[Positive] = ()
    origin_cells: tuple[Index, Index, Index] = (0, 0, 0)
    interval_space: tuple[Count, Count, Count] = (1, 1, 1)
    axis: AxisName | None = None
    launched_w: Array[float | None] | None = None  # what a .bin file has no room for
    sha256: str | None = None  # of a .bin file of ours, which has no checksum of its own

    @property
    def spectral(self) -> bool:
        return self.type in ("field_dft", "flux")

    @property
    def cells(self) -> tuple[range, ...]:
        """The cell indices along x, y and z; nothing for probes and fluxes."""
        counts = self.shape[2:5][::-1]
        return tuple(
            range(start, start + count * stride, stride)
            for count, start, stride in zip(
                counts, self.origin_cells, self.interval_space, strict=False
            )
        )

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        rows = len(self.freqs_hz if self.spectral else self.sample_steps)
        lead = (rows,) if self.type == "flux" else (rows, len(self.components))
        require(
            len(self.shape) == len(DIMS[self.type])
            and self.shape[: len(lead)] == lead
            and (self.launched_w is None or len(self.launched_w) == rows)
            and self.shape[5:] in ((), (2,))
            and all(self.shape[0 if self.spectral else 1 :]),
            f"the shape of {self.name} does not fit its type and lists",
        )
        return self


class GridEntry(_Part):
    shape: tuple[Count, Count, Count]
    dl_um: Sane
    coords_um: dict[AxisName, Annotated[Array[Place], Field(min_length=2)] | None] | None = None

    def positions_um(self, axis: int, cells: range, offset: float) -> Floats:
        """Where the samples of these cells lie, for a component with this Yee offset."""
        coords = next((q for name, q in (self.coords_um or {}).items() if name == AXES[axis]), None)
        mesh = Axis(AXES[axis], self.shape[axis], self.dl_um, coords, "pec", 0, 0, 0.0)
        return mesh.positions_um(offset)[cells.start : cells.stop : cells.step]


class RunEntry(_Part):
    dt_s: Sane
    wall_seconds: Float | None = None
    mcells_per_s: Float | None = None
    aborted: bool = False
    abort_reason: str | None = None


class Manifest(_Part):
    """The keys that reading relies on. `Result.manifest` has the whole document."""

    manifest_version: Annotated[str, Field(pattern=r"^1(\.|$)")]
    schema_version: str | None = None
    format: Literal["yeeflow-hdf5"] | None = None  # absent in the .bin layout
    format_version: Literal[1] = 1
    run: RunEntry
    grid: GridEntry
    provenance: dict[str, Any] = {}
    scene_sha256: str | None = None  # of scene.json, if the spec was a Scene
    monitors: Array[MonitorEntry]

    @model_validator(mode="after")
    def _check_regions(self) -> Self:
        for name, coords in (self.grid.coords_um or {}).items():
            n = self.grid.shape[AXES.index(name)]
            require(coords is None or len(coords) == n, f"grid.coords_um.{name} needs {n} entries")
        require(math.prod(self.grid.shape) < 2**31, "grid.shape is impossibly large")
        for entry in self.monitors:
            inside = (cells[-1] < n for cells, n in zip(entry.cells, self.grid.shape, strict=False))
            require(all(inside), f"the region of {entry.name} reaches outside the grid")
        return self
