"""A Scene's dipoles and plane waves as wire sources."""

import math
from typing import Any

import numpy as np

from yeeflow.photonics.scene.domain import FLAT_UM
from yeeflow.photonics.scene.frame import Frame
from yeeflow.photonics.scene.optics import Dipole
from yeeflow.photonics.scene.waves import Launch
from yeeflow.schemas.constants import UM
from yeeflow.schemas.grid import AXES, cyclic_axes
from yeeflow.schemas.wire import GaussianPulse

Written = dict[str, Any]


def sources_of(frame: Frame, launches: list[Launch], pulse: GaussianPulse) -> dict[str, Written]:
    """By their paths in the Scene."""
    waves = {launch.path: launch for launch in launches}
    found = {}
    for i, source in enumerate(frame.draft.scene.sources):
        path = f"sources[{i}]"
        if source.type == "dipole" or source.type == "plane_wave":
            written = (
                _dipole(frame, source, path)
                if source.type == "dipole"
                else _wave(frame, waves[path])
            )
            time = pulse.model_copy(update={"phase": pulse.phase - source.phase})
            found[path] = written | {"source_time": time}
    return found


def _dipole(frame: Frame, dipole: Dipole, path: str) -> Written:
    x, y, z = frame.point(dipole.center, f"{path}.center")
    cell_um = frame.grid.sample_cell_um(dipole.polarization, (x, y, z))
    volume_um3 = math.prod(cell_um[a] if a in frame.draft.axes else FLAT_UM for a in range(3))
    return {
        "type": "point_dipole",
        "center_um": (x, y, z),
        "polarization": dipole.polarization,
        "amplitude": dipole.amplitude / (volume_um3 * UM**2),
    }


def _wave(frame: Frame, launch: Launch) -> Written:
    wave = launch.wave
    written = {
        "axis": AXES[launch.axis],
        "direction": wave.direction[0],
        "polarization": f"E{AXES[launch.electric_axis]}",
        "amplitude": wave.amplitude,
    }
    region = frame.region(launch.region, launch.path)
    if launch.boxed:
        box = {
            "center_um": region.mean(axis=1).tolist(),
            "size_um": np.ptp(region, axis=1).tolist(),
        }
        return written | {"type": "tfsf_box"} | box
    if wave.angle:
        second = launch.tilt_axis == cyclic_axes(launch.axis)[1]
        written |= {"angle_theta": wave.angle, "angle_phi": math.pi / 2 * second}
    return written | {"type": "plane_wave", "position_um": float(region[launch.axis, 0])}
