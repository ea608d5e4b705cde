"""Writes what a solve recorded as a result folder."""

import importlib.metadata
import os
import platform
from pathlib import Path
from typing import Any

from yeeflow.results import bin_layout, hdf5_layout
from yeeflow.results.folder import DATA_FILE, SIM_FILE, claim_folder
from yeeflow.results.labels import Labels
from yeeflow.results.manifest import (
    DIMS,
    HDF5_FORMAT,
    HDF5_FORMAT_VERSION,
    MANIFEST_VERSION,
    Manifest,
)
from yeeflow.results.publication import expect_scene, expected_scene, publishing_result
from yeeflow.results.recording import FluxData, MonitorData, PhasorData, Recording
from yeeflow.results.reuse import stamp
from yeeflow.results.stored import file_digest
from yeeflow.schemas.canonical import text_digest
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.spec import load_solved
from yeeflow.schemas.wire import Monitor, Simulation

__all__ = ["claim_folder", "write_bin_result", "write_result"]


def write_result(
    folder: str | os.PathLike[str], sim_text: str, recording: Recording, key: str | None = None
) -> None:
    """Write sim.json, data.h5 and manifest.json into a folder that `claim_folder` allowed.

    With the solve's `key`, the result can be reused from the moment that it appears.
    """
    sim = load_solved(sim_text.encode())
    document = _manifest(sim, sim_text, recording)
    document.update(format=HDF5_FORMAT, format_version=HDF5_FORMAT_VERSION)
    for entry in document["monitors"]:
        entry.update(file=DATA_FILE, dtype="float64" if entry["type"] == "flux" else "float32")
    manifest = Manifest.model_validate(document)
    folder = Path(folder)
    with publishing_result(folder, document, expected_scene(folder)) as staging:
        hdf5_layout.write(
            staging / DATA_FILE,
            text_digest(sim_text),
            ((Labels(e, manifest, sim), recording.monitors[e.name]) for e in manifest.monitors),
        )
        (staging / SIM_FILE).write_bytes(sim_text.encode())
        if key and not manifest.run.aborted:
            stamp(folder, key, staging, document)
    expect_scene(folder, None)


def write_bin_result(
    folder: str | os.PathLike[str],
    sim_text: str,
    recording: Recording,
    scene_text: str | None = None,
) -> None:
    """Like `write_result`, in the wire format's layout of one .bin file per monitor."""
    sim = load_solved(sim_text.encode())
    document = _manifest(sim, sim_text, recording)
    entries = Manifest.model_validate(document).monitors
    with publishing_result(Path(folder), document, scene_text) as staging:
        for entry, described in zip(entries, document["monitors"], strict=True):
            data = recording.monitors[entry.name]
            bin_layout.write(staging / entry.file, entry, data, sim)
            described["sha256"] = file_digest(staging / entry.file)
            if isinstance(data, FluxData) and data.launched_w is not None:
                described["launched_w"] = data.launched_w
        (staging / SIM_FILE).write_bytes(sim_text.encode())


def _manifest(sim: Simulation, sim_text: str, recording: Recording) -> dict[str, Any]:
    grid = Grid.of(sim)
    coords_um = {axis.name: axis.coords_um for axis in grid.axes if axis.graded}
    return {
        "manifest_version": MANIFEST_VERSION,
        "schema_version": sim.schema_version,
        "run": {"n_steps": grid.n_steps, "dt_s": grid.dt_s, **recording.run},
        "grid": {
            "shape": grid.shape,
            "dl_um": sim.grid.dl_um,
            "size_um": [axis.length_um for axis in grid.axes],
            **({"coords_um": coords_um} if coords_um else {}),
        },
        "provenance": {
            "solver_version": _version(),
            "git_sha": "",
            "runtime_version": f"Python {platform.python_version()}",
            "field_precision": "fp32",  # also when the spec asks for fp16
            **recording.device,
            "input_sha256": text_digest(sim_text),
        },
        "monitors": [_entry(m, recording.monitors[m.name], grid.dt_s) for m in sim.monitors],
    }


def _version() -> str:
    try:
        return importlib.metadata.version("yeeflow")
    except importlib.metadata.PackageNotFoundError:  # run from a checkout that is not installed
        return "unknown"


def _entry(monitor: Monitor, data: MonitorData, dt_s: float) -> dict[str, Any]:
    entry = {
        "name": monitor.name,
        "type": monitor.type,
        "file": f"{monitor.name}.bin",
        "dtype": "float32",
        "dims": DIMS[monitor.type],
        "dt_s": dt_s,
        **monitor.model_dump(include={"axis", "freqs_hz", "interval_space"}, exclude_none=True),
    }
    if isinstance(data, FluxData):
        return entry | {"shape": data.watts.shape}
    assert monitor.type != "flux"
    entry["components"] = monitor.fields
    if isinstance(data, PhasorData):
        return entry | {"shape": (*data.values.shape, 2), "origin_cells": [*map(int, data.origin)]}
    return entry | {"shape": data.values.shape, "sample_steps": data.steps.tolist()}
