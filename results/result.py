"""A finished solve, read from its folder."""

from __future__ import annotations

import contextlib
import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import NDArray

from yeeflow.results import bin_layout, hdf5_layout
from yeeflow.results.folder import DATA_FILE, MANIFEST_FILE, SIM_FILE
from yeeflow.results.labels import FLUX_UNITS, Labels
from yeeflow.results.manifest import Manifest, MonitorEntry
from yeeflow.results.scene_file import LAID_OUT, read_scene
from yeeflow.results.stored import (
    checked,
    file_digest,
    file_inside,
    read_bytes,
    read_json,
    unreadable,
)
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.spec import load_solved
from yeeflow.schemas.wire import Simulation

if TYPE_CHECKING:
    import xarray as xr

GeometryStatus = Literal["matched", "unverified", "mismatch", "missing", "invalid"]


@dataclass(frozen=True)
class StoredSpec:
    """The folder's sim.json. `sim` is set only if it can be trusted to be what was solved."""

    status: GeometryStatus
    sha256: str | None = None
    sim: Simulation | None = None
    error: str | None = None


class Result:
    """`result[name]` is a monitor's xarray Dataset, in V/m, A/m and watts."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        if not isinstance(folder, str | os.PathLike):
            message = f"{folder!r:.200} cannot name a folder."
            raise YeeflowError("invalid-argument", message, "Give the path of a result folder.")
        self.folder = Path(folder)
        with self.reading("its path"):
            self.folder = self.folder.expanduser().resolve()
            if not (self.folder / MANIFEST_FILE).exists():
                reason = f"{MANIFEST_FILE} is missing, so no run has finished there"
                raise unreadable(self.folder, reason)
        self.manifest: dict[str, Any] = read_json(self.folder, MANIFEST_FILE)
        self.contents = checked(Manifest, self.manifest, self.folder, MANIFEST_FILE)
        self.entries = {entry.name: entry for entry in self.contents.monitors}
        self.is_hdf5 = self.contents.format is not None
        for name in {entry.file for entry in self.entries.values()}:
            with self.reading(name):
                path = file_inside(self.folder, name)
                if self.is_hdf5:
                    hdf5_layout.check(path, self.recorded_sha256, self.entries.values())
        self._stamp = self._data_stamp()
        self._verified: set[str] = set()
        self.scene = read_scene(self.folder, self.contents.scene_sha256)
        self.laid_out: dict[str, Any] | None = self.scene.pop(LAID_OUT) if self.scene else None

    def __repr__(self) -> str:
        return f"Result({str(self.folder)!r}, monitors={list(self)})"

    def _repr_html_(self) -> str:
        from yeeflow.results.notebook import result_html

        return result_html(self)

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __contains__(self, name: object) -> bool:
        return name in self.entries

    def __getitem__(self, name: str) -> xr.Dataset:
        from yeeflow.results.dataset import to_dataset

        labels = self.labels(name)
        arrays = {v: self.read_optional(name, v) for v in labels.entry.components or FLUX_UNITS}
        present = {variable: array for variable, array in arrays.items() if array is not None}
        return to_dataset(labels, present, self.is_physical(name), self.origin_um)

    @property
    def origin_um(self) -> tuple[float, float, float]:
        """Where the Simulation's low corner lies in the Scene. `result[name]` has it added."""
        x, y, z = self.laid_out["origin_um"] if self.laid_out else (0.0, 0.0, 0.0)
        return x, y, z

    @property
    def simulation(self) -> Simulation:
        """The spec that was solved."""
        if self.stored_spec.sim is None:
            raise unreadable(self.folder, f"the state of {SIM_FILE} is {self.stored_spec.status}")
        return self.stored_spec.sim

    @property
    def recorded_sha256(self) -> str | None:
        return str(self.contents.provenance.get("input_sha256") or "") or None

    @cached_property
    def stored_spec(self) -> StoredSpec:
        if not (self.folder / SIM_FILE).exists():
            return StoredSpec("missing")
        sha256 = None
        try:
            data = read_bytes(self.folder, SIM_FILE)
            sha256 = hashlib.sha256(data).hexdigest()
            if self.recorded_sha256 not in (None, sha256):
                return StoredSpec("mismatch", sha256)
            sim = load_solved(data)
        except (OSError, YeeflowError) as error:
            return StoredSpec("invalid", sha256, error=str(error))
        declared = {(monitor.name, monitor.type) for monitor in sim.monitors}
        if not declared >= {(entry.name, entry.type) for entry in self.entries.values()}:
            return StoredSpec("invalid", sha256, error="Its monitors are not the manifest's.")
        return StoredSpec("matched" if self.recorded_sha256 else "unverified", sha256, sim)

    def entry(self, name: str) -> MonitorEntry:
        if not isinstance(name, str) or name not in self.entries:
            known = ", ".join(list(self.entries)[:30]) or "none"
            message = f"There is no monitor {name!r:.300}. The monitors are: {known}."
            raise YeeflowError("unknown-monitor", message)
        return self.entries[name]

    def labels(self, name: str) -> Labels:
        entry = self.entry(name)
        sim = self.stored_spec.sim if entry.type == "field_time" else None
        return Labels(entry, self.contents, sim)

    def is_physical(self, name: str) -> bool:
        """False for spectra in .bin files that cannot be scaled, for want of their sim.json."""
        return self.is_hdf5 or not self.entry(name).spectral or self.stored_spec.sim is not None

    def read(self, name: str, variable: str, selection: hdf5_layout.Selection = ()) -> NDArray[Any]:
        """A component [t or f, z, y, x] or `flux` [f], or the selected part, without xarray."""
        values = self.read_optional(name, variable, selection)
        if values is None:
            known = ", ".join(self.entry(name).components or ["flux"])
            message = f"Monitor {name} holds {known}, not {variable[:80]!r}."
            raise YeeflowError("invalid-argument", message)
        return values

    def read_optional(
        self, name: str, variable: str, selection: hdf5_layout.Selection = ()
    ) -> NDArray[Any] | None:
        """Like `read`, but None for a variable that is absent, as `launched` is for a dipole."""
        entry = self.entry(name)
        if variable not in (entry.components or FLUX_UNITS):
            return None
        with self.reading(entry.file):
            path = file_inside(self.folder, entry.file)
            if self._data_stamp() != self._stamp:
                raise OSError("it was replaced after the result was opened; open it again")
            if self.is_hdf5:
                return hdf5_layout.read(path, entry, variable, selection)
            if entry.sha256 and name not in self._verified:
                if file_digest(path) != entry.sha256:
                    raise OSError("it was changed after the run, or is another's")
                self._verified.add(name)
            return bin_layout.read(path, entry, variable, selection, self.stored_spec.sim)

    def _data_stamp(self) -> int | None:
        path = self.folder / DATA_FILE
        return path.stat().st_mtime_ns if path.exists() else None

    @contextlib.contextmanager
    def reading(self, what: str) -> Iterator[None]:
        """Turns damage to a file of the result into `result-unreadable`."""
        try:
            yield
        # h5py reports damage in all these ways.
        except (OSError, ValueError, KeyError, RuntimeError, TypeError, AttributeError) as error:
            raise unreadable(self.folder, f"{what[:300]}: {str(error)[:400]}") from None


def open_result(folder: str | os.PathLike[str]) -> Result:
    """Open a result folder. Raises YeeflowError `result-unreadable`."""
    return Result(folder)
