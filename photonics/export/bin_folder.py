"""A result again, in the wire format's layout of one .bin file per monitor."""

from pathlib import Path

import numpy as np

from yeeflow.results.folder import SIM_FILE
from yeeflow.results.publication import scene_of
from yeeflow.results.recording import FluxData, MonitorData, PhasorData, Recording, TimeData
from yeeflow.results.result import Result
from yeeflow.results.write import write_bin_result


def write_bin(folder: Path, result: Result) -> None:
    monitors = {each.name: _recorded(result, each.name) for each in result.simulation.monitors}
    recording = Recording(result.manifest["run"], result.manifest.get("provenance", {}), monitors)
    sim_text = (result.folder / SIM_FILE).read_bytes().decode()
    write_bin_result(folder, sim_text, recording, scene_of(result.folder, result.manifest))


def _recorded(result: Result, name: str) -> MonitorData:
    entry = result.entry(name)
    if entry.type == "flux":
        return FluxData(result.read(name, "flux"), result.read_optional(name, "launched"), None)
    values = np.stack([result.read(name, component) for component in entry.components], axis=1)
    if entry.spectral:
        return PhasorData(entry.origin_cells, values)
    return TimeData(np.array(entry.sample_steps, int), values)
