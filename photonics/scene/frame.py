"""Carries places from a Scene's coordinates into those of its Simulation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yeeflow.photonics.scene.draft import Draft
from yeeflow.photonics.scene.mesh import Mesh
from yeeflow.photonics.scene.problems import refused
from yeeflow.photonics.scene.solids import TOUCH_UM
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import AXES, Grid


@dataclass(frozen=True)
class Frame:
    draft: Draft
    mesh: Mesh
    grid: Grid

    def point(self, point_um: Sequence[float], path: str) -> list[float]:
        return list(self.region(np.array([point_um, point_um]).T, path).mean(axis=1).tolist())

    def region(self, region: Floats, path: str, *, clipped: bool = False) -> Floats:
        """Infinite ends stop at the layers, and so do all others if `clipped`."""
        interior = self.mesh.interior
        inside = interior.copy()
        for axis in self.draft.axes:
            (start, stop), (low, high), name = region[axis], interior[axis], AXES[axis]
            if self.draft.mirror(axis) and start < -TOUCH_UM:
                if stop < -TOUCH_UM or not (clipped or np.isclose(start, -stop, atol=TOUCH_UM)):
                    problem = f"reaches {name} = {start:.6g} µm, which the mirror leaves out"
                    fix = f"Centre it on {name} = 0, keep it above 0, or drop the mirror."
                    raise refused("scene-invalid", path, problem, fix)
                start = 0
            ends = [start, stop] if start == stop or not clipped else []
            beyond = [
                x for x in ends if np.isfinite(x) and not low - TOUCH_UM <= x <= high + TOUCH_UM
            ]
            if beyond or stop < low - TOUCH_UM or start > high + TOUCH_UM:
                place = (beyond or [start])[0]
                problem = (
                    f"lies at {name} = {place:.6g} µm, outside the domain [{low:.6g}, {high:.6g}]"
                )
                raise refused("scene-invalid", path, problem, f"Move it, or widen domain.{name}.")
            inside[axis] = np.clip([start, stop], low, high)
        lengths = np.array([[axis.length_um] for axis in self.grid.axes])
        return np.asarray(np.clip(inside - self.mesh.origin_um[:, None], 0, lengths))
