"""Where each plane wave starts, and which way its field points."""

import math
from dataclasses import dataclass

import numpy as np

from yeeflow.photonics.scene.building import middle_of
from yeeflow.photonics.scene.draft import Draft
from yeeflow.photonics.scene.optics import PlaneWave
from yeeflow.photonics.scene.problems import refused
from yeeflow.photonics.scene.region import ENDLESS
from yeeflow.photonics.scene.sampling import media_at
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.grid import AXES, sorted_axes
from yeeflow.schemas.wire import Medium


@dataclass(frozen=True)
class Launch:
    """`region` is the wave's box, or else its plane, which is infinite across the axis."""

    wave: PlaneWave
    path: str
    axis: int
    tilt_axis: int
    electric_axis: int
    region: Floats
    boxed: bool

    def medium(self, draft: Draft) -> Medium:
        """What the wave starts in."""
        middle = [middle_of(getattr(draft.scene.domain, name) or ENDLESS) for name in AXES]
        point = np.where(np.isfinite(self.region[:, 0]), self.region[:, 0], middle)
        point[self.axis] = self.region[self.axis, int(self.wave.direction[0] == "-")]
        return media_at(draft.solids, draft.background, point[None])[0]

    def bloch_per_um(self, draft: Draft, freq_hz: float) -> Floats:
        index = math.sqrt(self.medium(draft).permittivity)
        along = math.tau * index * freq_hz / C0 * UM * math.sin(self.wave.angle)
        return np.asarray(along * np.eye(3)[self.tilt_axis])


def tilt_axis(axis: int, toward: str | None, path: str) -> int:
    if toward == AXES[axis]:
        fix = "Name an axis across the direction of travel."
        raise refused("scene-invalid", f"{path}.toward", "is the wave's own axis", fix)
    return AXES.index(toward) if toward else sorted_axes(axis)[0]


def electric_axis(axis: int, lean: int, polarization: str, path: str) -> int:
    if polarization in ("s", "p"):
        return lean if polarization == "p" else 3 - axis - lean
    if polarization[1] == AXES[axis]:
        fix = f"Use {' or '.join(f'E{AXES[a]}' for a in sorted_axes(axis))}, or s or p."
        raise refused("scene-invalid", f"{path}.polarization", "is along the wave", fix)
    return AXES.index(polarization[1])


def launches_of(draft: Draft) -> list[Launch]:
    sources = enumerate(draft.scene.sources)
    return [_launch(draft, s, f"sources[{i}]") for i, s in sources if s.type == "plane_wave"]


def _launch(draft: Draft, wave: PlaneWave, path: str) -> Launch:
    axis = draft.varying(wave.direction[1], f"{path}.direction")
    lean = tilt_axis(axis, wave.toward, path)
    region = np.array(wave.bounds_um)
    open_sides = [a for a in sorted_axes(axis) if draft.is_open(a)]
    boxed = bool(open_sides) or bool(np.isfinite(region[: draft.dimensions]).any())
    if boxed and (wave.angle or wave.position is not None):
        key = "angle" if wave.angle else "position"
        problem = "needs a wave that fills the cross-section, but this one is confined to a box"
        fix = "Make the side boundaries periodic, or leave it out and give the box's x, y and z."
        raise refused("scene-invalid", f"{path}.{key}", problem, fix)
    if wave.angle and (draft.boundary(lean) != "periodic" or draft.mirror(lean)):
        problem = f"leans toward {AXES[lean]}, which must then be periodic and without a mirror"
        raise refused("scene-invalid", f"{path}.angle", problem)
    if not boxed:
        region[axis] = _plane_um(draft, wave, axis) if wave.position is None else wave.position
    for a in [axis, *open_sides] * boxed:
        low, high = draft.finite_ends_um(a) or (0, 0)
        default = low - draft.gap_um, high + draft.gap_um
        region[a] = np.where(np.isfinite(region[a]), region[a], default)
    if boxed and not np.ptp(region[: draft.dimensions], axis=1).all():
        raise refused("scene-invalid", f"{path}.size", "leaves its box no volume")
    polarization = electric_axis(axis, lean, wave.polarization, path)
    for a in filter(draft.mirror, draft.axes):
        if a == axis or draft.mirror(a) != (-1 if a == polarization else 1):
            kind = "electric" if a == polarization else "magnetic"
            fix = "Remove it." if a == axis else f'Set it to "{kind}".'
            raise refused("scene-invalid", f"mirrors.{AXES[a]}", f"does not fit {path}", fix)
    return Launch(wave, path, axis, lean, polarization, region, boxed)


def _plane_um(draft: Draft, wave: PlaneWave, axis: int) -> float:
    """Upstream of all objects, but downstream of flux planes there: they see what is reflected."""
    sign, name = int(f"{wave.direction[0]}1"), AXES[axis]
    planes = [
        sign * m.position for m in draft.scene.monitors if m.type == "flux" and m.axis == name
    ]
    faces = [sign * end for end in draft.finite_ends_um(axis)]
    first = min(faces or planes or [0.0])
    limits = [plane for plane in planes if plane < first]
    limits += [min(sign * end for end in getattr(draft.scene.domain, name) or [-sign * math.inf])]
    return sign * (first - min(draft.gap_um, (first - max(limits)) / 2))
