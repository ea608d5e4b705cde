"""The plain shapes that every object of a Scene comes down to, in the Scene's coordinates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from yeeflow.photonics.scene.problems import refused
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import AXES, sorted_axes
from yeeflow.schemas.wire import Medium

TOUCH_UM = 1e-7


@dataclass(frozen=True, eq=False)
class Solid:
    """`bounds` is [axis, low or high] in µm, and may be infinite. A round one is centred in it."""

    kind: Literal["box", "sphere", "cylinder", "prism"]
    bounds: Floats
    medium: Medium
    name: str
    path: str  # of its object in the Scene
    axis: int = 2
    outline: Floats | None = None  # a prism's vertices, on the other two axes
    sidewall_rad: float = 0.0
    inner_radius_um: float = 0.0
    angles_rad: tuple[float, float] = (0.0, math.tau)
    recess_um: float = 0.0  # how far a sloped wall may set this part back from the drawn outline
    lattice_um: tuple[tuple[float, ...], ...] = ()  # the vectors along which it is repeated

    @property
    def across(self) -> list[int]:
        return list(sorted_axes(self.axis))

    @property
    def radius_um(self) -> float:
        return float(np.ptp(self.bounds[self.across[0]])) / 2

    @property
    def vertices(self) -> int:
        return 0 if self.outline is None else len(self.outline)

    def with_outline(self, outline: Floats) -> "Solid":
        bounds = self.bounds.copy()
        bounds[self.across] = np.array([outline.min(axis=0), outline.max(axis=0)]).T
        return replace(self, kind="prism", bounds=bounds, outline=outline)

    def with_range(self, axis: int, low_um: float, high_um: float) -> "Solid":
        bounds = self.bounds.copy()
        bounds[axis] = low_um, high_um
        return replace(self, bounds=bounds)

    def is_straight_along(self, axis: int) -> bool:
        """Whether its cross-section is the same all along the axis."""
        return self.kind == "box" or (self.kind != "sphere" and axis == self.axis)

    def repeats_along(self, axis: int) -> bool:
        return any(abs(vector[axis]) > TOUCH_UM for vector in self.lattice_um)

    def faces_um(self, axis: int) -> list[float]:
        """Where it has a flat face normal to the axis."""
        if self.is_straight_along(axis):
            return [end for end in self.bounds[axis].tolist() if math.isfinite(end)]
        if self.outline is None or self.sidewall_rad:
            return []
        side = self.across.index(axis)
        steps = np.abs(np.roll(self.outline, -1, axis=0) - self.outline)
        # A curve drawn on a 1 nm grid has short upright edges, which are no faces.
        upright = (steps[:, side] < TOUCH_UM) & (
            steps[:, 1 - side] > 0.2 * steps.max(axis=1).mean()
        )
        return list(self.outline[upright, side].tolist())

    @property
    def curved(self) -> bool:
        """Whether some face is normal to no axis."""
        if self.outline is None:
            return self.kind != "box"
        steps = np.abs(np.roll(self.outline, -1, axis=0) - self.outline)
        return bool(self.sidewall_rad or (steps.min(axis=1) > TOUCH_UM).any())

    def moved(self, offset_um: Sequence[float] | Floats) -> "Solid":
        offset = np.asarray(offset_um, float)
        outline = None if self.outline is None else self.outline + offset[self.across]
        return replace(self, bounds=self.bounds + offset[:, None], outline=outline)

    def turned(self, angle_rad: float) -> "Solid":
        """About the z axis through the origin."""
        if not angle_rad or np.isinf(self.bounds[:2]).all():
            return self
        if self.axis != 2 or np.isinf(self.bounds[:2]).any():
            fix = "Give it finite x and y and the axis z, or take it out of the turned group."
            raise refused("scene-invalid", self.path, "cannot be turned about z", fix)
        vectors = ((*turned_points(np.array(v[:2]), angle_rad), v[2]) for v in self.lattice_um)
        solid = replace(self, lattice_um=tuple(vectors))
        if self.kind in ("box", "prism"):
            return solid.with_outline(turned_points(self.plan(), angle_rad))
        centre = self.bounds[:2].mean(axis=1)
        moved = solid.moved([*(turned_points(centre, angle_rad) - centre), 0])
        start, stop = self.angles_rad
        return replace(moved, angles_rad=(start + angle_rad, stop + angle_rad))

    def plan(self) -> Floats:
        """The outline of a prism or a finite box."""
        if self.outline is not None:
            return self.outline
        (u0, u1), (v0, v1) = self.bounds[self.across]
        return np.array([(u0, v0), (u1, v0), (u1, v1), (u0, v1)])

    def geometry(self, limits: Floats) -> dict[str, Any] | None:
        """As a wire shape, with straight sides cut off at `limits`. None if it lies beyond them."""
        low, high = np.clip(self.bounds, limits[:, :1], limits[:, 1:]).T
        if (high <= low).any():
            return None
        if self.kind == "box":
            centre, size = (low + high) / 2, high - low
            return {"type": "box", "center_um": centre.tolist(), "size_um": size.tolist()}
        if self.kind == "sphere":
            centre = self.bounds.mean(axis=1)
            return {"type": "sphere", "center_um": centre.tolist(), "radius_um": self.radius_um}
        ends = float(low[self.axis]), float(high[self.axis])
        if self.outline is not None:
            return {
                "type": "polyslab",
                "axis": AXES[self.axis],
                "vertices_um": self.outline.tolist(),
                "slab_bounds_um": self.bounds[self.axis].tolist() if self.sidewall_rad else ends,
                "sidewall_angle": self.sidewall_rad,
            }
        return {
            "type": "cylinder",
            "axis": AXES[self.axis],
            "center_um": self.with_range(self.axis, *ends).bounds.mean(axis=1).tolist(),
            "radius_um": self.radius_um,
            "inner_radius_um": self.inner_radius_um,
            "length_um": ends[1] - ends[0],
            "angle_start": self.angles_rad[0],
            "angle_stop": self.angles_rad[1],
        }


@dataclass(frozen=True)
class Site:
    """Where a port can sit: the end of a path, or a port of a GDS cell."""

    name: str
    center_um: tuple[float, float, float]
    heading_rad: float  # outward, in the x-y plane
    modes: tuple[str, ...] = ()  # of a site that is a port by default

    def placed(self, angle_rad: float, offset_um: Sequence[float]) -> "Site":
        turned = turned_points(np.array(self.center_um[:2]), angle_rad)
        x, y, z = np.add([*turned, self.center_um[2]], offset_um).tolist()
        return replace(self, center_um=(x, y, z), heading_rad=self.heading_rad + angle_rad)


def turned_points(points_um: Floats, angle_rad: float) -> Floats:
    """Rounded, so that a quarter turn leaves upright edges exactly upright."""
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    return np.asarray(points_um @ np.array([[cos, sin], [-sin, cos]])).round(11)


def structures_of(solids: Sequence[Solid], limits: Floats) -> list[tuple[Solid, dict[str, Any]]]:
    """The solids that reach inside `limits`, each with its wire structure."""
    shaped = ((solid, solid.geometry(limits)) for solid in solids)
    return [
        (solid, {"geometry": geometry, "medium": solid.medium, "name": solid.name})
        for solid, geometry in shaped
        if geometry
    ]
