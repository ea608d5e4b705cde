"""A Scene's dipoles and plane waves as wire sources."""

import math
from typing import Any

import numpy as np

from yeeflow.photonics.scene.domain import FLAT_UM
from yeeflow.photonics.scene.frame import Frame
from yeeflow.photonics.scene.optics import Dipole
from yeeflow.photonics.scene.problems import refused
from yeeflow.photonics.scene.solids import TOUCH_UM
from yeeflow.photonics.scene.waves import Launch
from yeeflow.schemas.constants import UM
from yeeflow.schemas.grid import AXES, cyclic_axes, yee_offset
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
    copies = math.prod(_copies(frame, dipole, a, path) for a in frame.draft.axes)
    return {
        "type": "point_dipole",
        "center_um": (x, y, z),
        "polarization": dipole.polarization,
        "amplitude": dipole.amplitude / (copies * volume_um3 * UM**2),
    }


def _copies(frame: Frame, dipole: Dipole, axis: int, path: str) -> int:
    """The face of a mirrored periodic cell is solved as a wall, which doubles a dipole on it."""
    mirror, place_um = frame.draft.mirror(axis), dipole.center[axis]
    if not mirror:
        return 1
    periodic = frame.draft.boundary(axis) == "periodic"
    on_face = periodic and abs(place_um - frame.mesh.interior[axis, 1]) <= TOUCH_UM
    fitting = -1 if yee_offset(dipole.polarization, axis) else 1
    if (on_face or abs(place_um) <= TOUCH_UM) and mirror != fitting and dipole.amplitude:
        kind = "electric" if fitting < 0 else "magnetic"
        problem = f"does not fit {path}, which lies on it and is cancelled by its image"
        raise refused("scene-invalid", f"mirrors.{AXES[axis]}", problem, f'Set it to "{kind}".')
    return 1 + on_face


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
