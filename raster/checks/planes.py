"""Where plane waves and mode sources may be launched."""

import functools
import math
from collections.abc import Iterator

from yeeflow.raster.checks.media_probe import MediaProbe, span_um
from yeeflow.raster.checks.refusal import refusal
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.grid import AXES, Axis, Grid, cyclic_axes
from yeeflow.schemas.issues import Issue
from yeeflow.schemas.wire import ModeSource, PlaneWave, Simulation

BLOCH_TOLERANCE = 1e-4  # of the wave number: five typed digits pass, and the angle holds to 0.01°


def issues(sim: Simulation, grid: Grid) -> Iterator[Issue]:
    probe = functools.cache(lambda: MediaProbe(sim))

    @functools.cache
    def medium_at(normal: int, node: int) -> int | str:
        spans = {a: span_um(grid.axes[a], 0, grid.axes[a].n) for a in cyclic_axes(normal)}
        spans[normal] = span_um(grid.axes[normal], node - 0.5, node + 0.5)
        return probe().one_medium(normal, spans)

    for i, source in enumerate(sim.sources):
        if not isinstance(source, PlaneWave | ModeSource):
            continue
        place, normal = f"sources[{i}]", AXES.index(source.axis)
        axis = grid.axes[normal]
        misplaced = list(clearance_issues(f"{place}.position_um", axis, source.position_um))
        yield from misplaced
        if isinstance(source, ModeSource):
            yield from _profile_size(place, source, grid)
        elif not misplaced:
            found = medium_at(normal, axis.nearest_node(source.position_um))
            if isinstance(found, int) and (medium := probe().media[found]).plain:
                yield from _angle(place, source, math.sqrt(medium.permittivity), grid)
            else:
                yield launch_refusal(place, f"plane at {source.position_um} µm", found, probe())


def clearance_issues(place: str, axis: Axis, position_um: float) -> Iterator[Issue]:
    """A plane needs the half cells on both its sides to lie in the interior."""
    low, high = axis.interior[0] + 1, axis.interior[1] - 1
    if not low <= axis.nearest_node(position_um) <= high:
        yield refusal(
            place,
            f"is at {axis.name} = {position_um:.9g} µm, less than a cell from a wall or from the "
            "absorbing layers, or beyond them",
            f"Put it between {axis.node_um(low):.9g} and {axis.node_um(high):.9g} µm."
            if low <= high
            else f"Enlarge the domain along {axis.name}.",
        )


def launch_refusal(place: str, plane: str, found: int | str, probe: MediaProbe) -> Issue:
    cause = f"cuts {found}" if isinstance(found, str) else f"lies in {probe.name(found)}"
    return refusal(
        place,
        f"has its {plane}, which {cause}",
        "Move it so that it, and half a cell on either side, lies in one lossless, isotropic "
        "medium without dispersion.",
    )


def _profile_size(place: str, source: ModeSource, grid: Grid) -> Iterator[Issue]:
    u, v = (grid.axes[a] for a in cyclic_axes(AXES.index(source.axis)))
    if (source.nu, source.nv) != (u.n, v.n):
        yield refusal(
            place,
            f"has nu, nv = {source.nu}, {source.nv}, but the grid has {u.n} cells along {u.name} "
            f"and {v.n} along {v.name}",
            "Solve the mode again on this grid, over the whole cross-section.",
        )


def _angle(place: str, wave: PlaneWave, index: float, grid: Grid) -> Iterator[Issue]:
    if abs(wave.angle_theta or 0.0) >= math.pi / 2:
        problem = f"is {wave.angle_theta}, not below π/2 in size"
        yield refusal(f"{place}.angle_theta", problem, "Give the angle in radians.")
        return
    across = cyclic_axes(AXES.index(wave.axis))
    k_per_um = math.tau * index * wave.source_time.freq0_hz / C0 * UM
    given = [axis.bloch_k_per_um for axis in grid.axes]
    needed = given.copy()
    for a, tilt in zip(across, wave.tilt, strict=True):
        needed[a] = k_per_um * tilt
    tolerance = BLOCH_TOLERANCE * k_per_um if wave.angle_theta else 0.0
    if math.dist(given, needed) > tolerance or math.hypot(*(given[a] for a in across)) >= k_per_um:
        yield refusal(
            "bloch_k_per_um",
            f"is {given}, which is not the angle of {place} in its medium of index {index:.6g}",
            f"Set it to {needed}, or change angle_theta and angle_phi.",
        )
