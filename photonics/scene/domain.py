"""The space to solve, and how solids carry on past its edges."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from yeeflow.photonics.scene.draft import Draft
from yeeflow.photonics.scene.optics import Monitor
from yeeflow.photonics.scene.ports import Placed
from yeeflow.photonics.scene.problems import refused
from yeeflow.photonics.scene.size import check_shapes
from yeeflow.photonics.scene.solids import TOUCH_UM, Solid
from yeeflow.photonics.scene.waves import Launch
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import AXES

FLAT_UM = 1.0  # the thickness of an axis along which nothing varies
REACH_UM = 1e-3  # a guide this near a port ends on it: GDS files round to a nanometre


def region_of(monitor: Monitor) -> Floats:
    """[axis, low or high]; infinite where it spans the domain."""
    if monitor.type == "probe":
        return np.array([monitor.center, monitor.center]).T
    if monitor.type == "snapshot":
        return np.array([[-np.inf, np.inf]] * 3)
    region = np.array(monitor.bounds_um)
    if monitor.type == "flux":
        region[AXES.index(monitor.axis)] = monitor.position
    return region


def interior_of(draft: Draft, ports: list[Placed], launches: list[Launch]) -> Floats:
    """[axis, low or high] inside the absorbing layers. A mirror's axis starts at 0."""
    interior = np.array([[-FLAT_UM / 2, FLAT_UM / 2]] * 3)
    for axis in draft.axes:
        name = AXES[axis]
        given = getattr(draft.scene.domain, name) or (-math.inf, math.inf)
        if not (draft.is_open(axis) or np.isfinite(given).all()):
            problem = f"is needed, since boundaries.{name} is {draft.boundary(axis)}"
            fix = f'Give its length or range, as "domain": {{"{name}": "500 nm"}}.'
            raise refused("scene-invalid", f"domain.{name}", problem, fix)
        low, high = np.where(np.isfinite(given), given, _needed_um(draft, axis, ports, launches))
        if draft.mirror(axis):
            # A periodic cell that starts on the mirror would have its period doubled.
            is_half = abs(low) <= TOUCH_UM and draft.boundary(axis) != "periodic"
            if np.isfinite(given).all() and abs(low + high) > TOUCH_UM and not is_half:
                problem = f"runs from {low:g} to {high:g} µm, but its mirror lies at 0"
                raise refused("scene-invalid", f"domain.{name}", problem, "Centre it on 0.")
            low, high = 0, high if math.isfinite(given[1]) else max(-low, high)
        if high - low < TOUCH_UM:
            raise refused("scene-invalid", f"domain.{name}", "holds nothing", "Give both its ends.")
        interior[axis] = low, high
    return interior


def _needed_um(
    draft: Draft, axis: int, ports: list[Placed], launches: list[Launch]
) -> tuple[float, float]:
    scene, padding = draft.scene, draft.scene.domain.padding
    padding = draft.longest_wavelength_um / 2 if padding is None else padding
    spans = [(ends, padding) for ends in [draft.finite_ends_um(axis)] if ends]
    spans += [
        ([s.center[axis]] * 2, max(padding, draft.gap_um))
        for s in scene.sources
        if s.type == "dipole"
    ]
    spans += [(launch.region[axis].tolist(), draft.gap_um) for launch in launches]
    spans += [(region_of(monitor)[axis].tolist(), draft.gap_um / 2) for monitor in scene.monitors]
    spans += [(p.window[axis].tolist(), p.lead_um * (p.axis == axis)) for p in ports]
    ends = [end + side * by for pair, by in spans for end in pair for side in (-1, 1)]
    ends = [end for end in ends if math.isfinite(end)]
    return (min(ends), max(ends)) if ends and np.ptp(ends) else (-draft.gap_um, draft.gap_um)


def carried_on(
    solid: Solid, axis: int, sign: int, plane_um: float, window: Floats, far_um: float
) -> Solid:
    """If it reaches the plane within the window, its faces there or beyond move out to `far_um`."""
    (low, high), reach_um = solid.bounds[axis], REACH_UM + solid.recess_um
    inner, outer = sorted((sign * (low - plane_um), sign * (high - plane_um)))
    overlaps = (solid.bounds[:, 0] < window[:, 1]) & (solid.bounds[:, 1] > window[:, 0])
    reaches = inner < 0 and outer >= -reach_um and np.delete(overlaps, axis).all()
    if solid.repeats_along(axis) or not reaches:
        return solid
    if solid.is_straight_along(axis) and not solid.sidewall_rad:
        return solid.with_range(axis, min(low, far_um), max(high, far_um))
    if solid.outline is None or axis == solid.axis:
        return solid
    along = solid.across.index(axis)
    start, stop = solid.outline, np.roll(solid.outline, -1, axis=0)
    turning = np.sign(np.sum(start[:, 0] * stop[:, 1] - start[:, 1] * stop[:, 0]))
    sides = np.sort([start[:, 1 - along], stop[:, 1 - along]], axis=0)
    first, last = window[solid.across[1 - along]]
    depth = sign * (start[:, along] - plane_um)
    ends = np.flatnonzero(
        (np.abs(stop - start)[:, along] < TOUCH_UM)
        & (turning * (stop - start)[:, 1 - along] * (1 - 2 * along) * sign > 0)  # faces outward
        & (depth >= -reach_um) & (depth < sign * (far_um - plane_um))
        & (sides[0] < last) & (sides[1] > first)
    )  # fmt: skip
    spurs = np.stack([start[ends], stop[ends]], axis=1).reshape(-1, 2)
    spurs[:, along] = far_um
    return solid.with_outline(np.insert(start, np.repeat(ends + 1, 2), spurs, axis=0))


def extended(draft: Draft, ports: list[Placed], interior: Floats, far: Floats) -> list[Solid]:
    """Guides that reach a port, and whatever reaches an open edge, run on through the layers."""
    guides = [each for p in ports if not p.fibre for each in dict.fromkeys([p, p.solved(draft)])]
    planes = [(p.axis, p.sign, p.position_um, p.window) for p in guides]
    everywhere = np.array([[-np.inf, np.inf]] * 3)
    planes += [
        (a, sign, interior[a, int(sign > 0)], everywhere) for a in draft.axes for sign in (-1, 1)
    ]
    solids = list(draft.solids)
    for axis, sign, plane_um, window in planes:
        if draft.is_open(axis) and not (draft.mirror(axis) and sign < 0 and plane_um == 0):
            window = np.where(np.arange(3)[:, None] < draft.dimensions, window, everywhere)
            far_um = float(far[axis, int(sign > 0)])
            solids = [carried_on(solid, axis, sign, plane_um, window, far_um) for solid in solids]
    return solids


def with_images(draft: Draft, interior: Floats) -> Draft:
    """Each solid in every period that comes near the domain."""
    solids = list(draft.solids)
    for axis in draft.axes:
        if draft.boundary(axis) == "periodic":
            low, high = interior[axis]
            low = -high if draft.mirror(axis) else low
            solids = _without_repeats(solids, axis, low, high)
    return replace(draft, solids=tuple(solids))


def _without_repeats(solids: Sequence[Solid], axis: int, low: float, high: float) -> list[Solid]:
    period, steps = high - low, [_image_steps(solid, axis, low, high) for solid in solids]
    shapes = vertices = 0
    for solid, own in zip(solids, steps, strict=True):
        count = 1 if own is None else own.stop - own.start
        shapes, vertices = shapes + count, vertices + count * solid.vertices
        check_shapes(shapes, vertices, solid.path)
    found: dict[object, Solid] = {}
    for solid, own in zip(solids, steps, strict=True):
        images = [solid.moved(step * period * np.eye(3)[axis]) for step in own or ()]
        for image in [solid.with_range(axis, -math.inf, math.inf)] if own is None else images:
            shape = np.append(image.bounds, [] if image.outline is None else image.outline)
            key = (image.kind, image.medium, image.inner_radius_um, image.angles_rad, image.axis,
                   image.sidewall_rad, (shape.round(9) + 0.0).tobytes())  # fmt: skip
            found.pop(key, None)
            found[key] = image
    return list(found.values())


def _image_steps(solid: Solid, axis: int, low: float, high: float) -> range | None:
    """In periods. None for a solid that fills the period, and so is endless."""
    period, (start, stop) = high - low, solid.bounds[axis].tolist()
    whole = solid.is_straight_along(axis) and start == -stop
    if math.isinf(stop - start) and not whole:
        problem = f"is endless along the periodic axis {AXES[axis]}, but not the same all along it"
        raise refused("scene-invalid", solid.path, problem, "Give both its ends, or neither.")
    if solid.is_straight_along(axis) and stop - start > period - TOUCH_UM:
        return None
    margin = period / 4  # smoothing looks half a cell past the seam
    first = math.ceil((low - margin - stop) / period)
    return range(first, math.floor((high + margin - start) / period) + 1)
