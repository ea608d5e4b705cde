"""What each axis of a Scene's mesh must resolve: wavelengths, small shapes and narrow gaps."""

import functools
import math
from collections.abc import Iterator

import numpy as np

from yeeflow.photonics.scene.domain import region_of
from yeeflow.photonics.scene.draft import Draft
from yeeflow.photonics.scene.ports import Placed
from yeeflow.photonics.scene.problems import refused
from yeeflow.photonics.scene.solids import TOUCH_UM, Solid
from yeeflow.photonics.scene.spacing import Needs
from yeeflow.photonics.scene.waves import Launch
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import AXES
from yeeflow.schemas.wire import Medium

Stretch = tuple[float, float, float]
# Scales, in units of the size at hand. At 15 cells per wavelength a scale is 15 cells.
ROUND_DIELECTRIC, ROUND_METAL = 1.5, 0.8  # of a diameter
RING = 4.0  # of its thickness
METAL_FILM = 6.0
SOURCE_GAP = 2.5  # of the distance from a source to a flux plane or a face
HOSTS = 4  # metals that are searched for holes, so that the cost stays linear
CLOSEST = 1e-3  # of a wavelength: anything nearer to a source counts as touching it


def needs_of(
    draft: Draft, axis: int, ports: list[Placed], launches: list[Launch], interior: Floats
) -> Needs:
    low, high = interior[axis].tolist()
    palette = draft.palette
    scale_um = functools.cache(lambda m: math.inf if m.pec else palette.wavelength_um(m))
    is_metal = functools.cache(palette.is_metal)
    stretches: list[Stretch] = [(low, high, draft.wavelength_um)]
    firm = [
        abs(p.position_um) if draft.mirror(axis) else p.position_um for p in ports if p.axis == axis
    ]
    faces: list[tuple[float, float]] = []
    metals: dict[Medium, Floats] = {}  # the bounds of all of each, so far
    largest: list[Solid] = []  # of those metals, in which a curved hole may lie
    for solid in draft.solids:
        scale = scale_um(solid.medium)
        own = [face for face in solid.faces_um(axis) if low - scale < face < high + scale]
        stretches += _of_solid(solid, axis, scale, is_metal(solid.medium), own)
        if is_metal(solid.medium):
            firm += own
            both = np.hstack([solid.bounds, metals.get(solid.medium, solid.bounds)])
            metals[solid.medium] = np.array([both.min(axis=1), both.max(axis=1)]).T
            largest = sorted([*largest, solid], key=_extent_um)[-HOSTS:]
        else:
            for host in (each for each in largest if _is_hole(solid, each)):
                if not solid.is_straight_along(axis):
                    stretches += _of_solid(solid, axis, scale_um(host.medium), True, own)
            for metal, bounds in metals.items():
                walls = _walls_um(solid, axis, own, bounds)
                firm += walls
                stretches += _of_opening(solid, axis, scale_um(metal), walls)
        faces += [(scale, face) for face in own]
    stretches += _of_overrides(draft, axis)
    stretches += _of_sources(draft, axis, launches)
    regions = [region_of(m)[axis].tolist() for m in draft.scene.monitors if m.type == "field"]
    wanted = [face for _, face in sorted(faces, key=lambda pair: pair[0])]
    wanted += [start for start, stop in regions if start == stop]
    return Needs(low, high, np.array(stretches), firm, wanted, draft.boundary(axis) == "periodic")


def _of_solid(
    solid: Solid, axis: int, scale: float, metal: bool, faces_um: list[float]
) -> Iterator[Stretch]:
    start, stop = solid.bounds[axis].tolist()
    if solid.curved and not solid.is_straight_along(axis):
        size = float(np.ptp(solid.bounds[solid.across], axis=1).min())
        ring = (
            RING * (solid.radius_um - solid.inner_radius_um) if solid.inner_radius_um else math.inf
        )
        yield start, stop, min(scale, ring, size * (ROUND_METAL if metal else ROUND_DIELECTRIC))
    elif not metal:
        yield start, stop, scale
    elif math.isfinite(scale := min(scale, METAL_FILM * (stop - start))):
        # Light enters a few skin depths, and a scale is 2π of them.
        for face in faces_um:
            yield max(start, face - scale / 2), min(stop, face + scale / 2), scale


def _extent_um(solid: Solid) -> float:
    return float(np.ptp(solid.bounds.clip(-1e4, 1e4), axis=1).sum())


def _is_hole(solid: Solid, metal: Solid) -> bool:
    """Whether it is curved, and the earlier metal lies all round it."""
    (low, high), (start, stop) = metal.bounds.T, solid.bounds.T
    within = ((low < start) & (stop < high))[solid.across].all()
    cuts = ((start < high - TOUCH_UM) & (stop > low + TOUCH_UM)).all()
    return bool(within and cuts and not metal.inner_radius_um and solid.curved)


def _walls_um(solid: Solid, axis: int, faces_um: list[float], metal: Floats) -> list[float]:
    """The faces that it cuts into an earlier metal with these bounds."""
    low, high = metal[:, 0] + TOUCH_UM, metal[:, 1] - TOUCH_UM
    cuts = ((solid.bounds[:, 0] < high) & (solid.bounds[:, 1] > low)).all()
    return [face for face in faces_um if cuts and low[axis] < face < high[axis]]


def _of_opening(solid: Solid, axis: int, skin: float, walls_um: list[float]) -> Iterator[Stretch]:
    """A slit's walls are a metal's faces, though another object draws them."""
    start, stop = solid.bounds[axis].tolist()
    for wall in walls_um if math.isfinite(skin) else ():
        yield wall - skin / 2 * (wall < stop), wall + skin / 2 * (wall > start), skin


def _of_overrides(draft: Draft, axis: int) -> Iterator[Stretch]:
    numerics = draft.scene.numerics
    for override in numerics.overrides:
        if AXES[axis] in override.axes:
            start, stop = override.bounds_um[axis]
            yield start, stop, override.cell * numerics.cells_per_wavelength


def _of_sources(draft: Draft, axis: int, launches: list[Launch]) -> Iterator[Stretch]:
    """A source spreads over a few cells, which must not reach a flux plane or another medium."""
    monitors, closest = draft.scene.monitors, CLOSEST * draft.wavelength_um
    planes = {
        f"monitors[{i}]": region_of(m)
        for i, m in enumerate(monitors)
        if m.type == "flux_box" or (m.type == "flux" and m.axis == AXES[axis])
    }
    obstacles = np.array([*planes.values(), *draft.bounds]).reshape(-1, 3, 2)
    regions = [np.array([s.center, s.center]).T for s in draft.scene.sources if s.type == "dipole"]
    regions += [each.region for each in launches if each.boxed or each.axis == axis]
    lows, highs = np.ascontiguousarray(obstacles.T)
    for region in regions:
        beside = np.zeros(len(obstacles), bool)
        for other in set(draft.axes) - {axis}:
            beside |= (lows[other] > region[other, 1]) | (highs[other] < region[other, 0])
        facing = np.flatnonzero(~beside)
        ends = obstacles[:, axis].take(facing, axis=0).ravel()
        for place in filter(math.isfinite, dict.fromkeys(region[axis].tolist())):
            distances = np.abs(ends - place)
            touching = np.flatnonzero(distances < closest)
            if touching.size and (first := facing[touching[0] // 2]) < len(planes):
                problem = f"lies on a source, at {AXES[axis]} = {place:.6g} µm"
                raise refused("scene-invalid", [*planes][first], problem, "Move it to either side.")
            distances[touching] = np.inf
            if math.isfinite(distances.min(initial=np.inf)):
                gap = float(ends[distances.argmin()] - place)
                yield min(place, place + gap), max(place, place + gap), SOURCE_GAP * abs(gap)
