"""The lengths and times that a spec must resolve: wavelengths, small shapes and narrow gaps."""

import math
from collections.abc import Iterator

import numpy as np

from yeeflow.photonics.refinement import COARSEST_CELLS_PER_WAVELENGTH, MAX_INDEX
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.grid import AXES, Axis, Grid, cyclic_axes, sorted_axes
from yeeflow.schemas.wire import Simulation, Source
from yeeflow.schemas.wire.geometry import Geometry
from yeeflow.schemas.wire.media import Medium

Bounds = list[tuple[float, float]]


def band_hz(sim: Simulation) -> list[float]:
    """The lowest, middle and highest frequency of interest."""
    freqs = [freq for monitor in sim.frequency_monitors for freq in monitor.freqs_hz]
    freqs = freqs or [source.source_time.freq0_hz for source in sim.sources]
    return [min(freqs), (min(freqs) + max(freqs)) / 2, max(freqs)]


def bounds_um(shape: Geometry) -> Bounds:
    if shape.type == "polyslab":
        along = AXES.index(shape.axis)
        bounds = [(min(side), max(side)) for side in zip(*shape.vertices_um, strict=True)]
        bounds.insert(along, shape.slab_bounds_um)
        return bounds
    reach = [size / 2 for size in shape.size_um] if shape.type == "box" else [shape.radius_um] * 3
    if shape.type == "cylinder":
        reach[AXES.index(shape.axis)] = shape.length_um / 2
    return [(c - r, c + r) for c, r in zip(shape.center_um, reach, strict=True)]


def flat_faces_um(shape: Geometry, axis: int) -> list[float]:
    """Where the shape has a face normal to the axis."""
    if shape.type == "box" or (shape.type != "sphere" and shape.axis == AXES[axis]):
        return list(bounds_um(shape)[axis])
    if shape.type == "polyslab" and not shape.sidewall_angle:
        side = sorted_axes(AXES.index(shape.axis)).index(axis)
        places = [vertex[side] for vertex in shape.vertices_um]
        return [a for a, b in zip(places, places[1:] + places[:1], strict=True) if a == b]
    return []


def is_curved(shape: Geometry, grid: Grid) -> bool:
    """Whether some face is normal to no axis."""
    if shape.type == "box" or len(grid.varying) < 2:
        return False
    if shape.type != "polyslab":
        return True
    upright = sum(len(flat_faces_um(shape, a)) for a in sorted_axes(AXES.index(shape.axis)))
    return upright < len(shape.vertices_um)


def background_wavelength_um(sim: Simulation, freq_hz: float) -> float:
    return C0 / freq_hz / UM / math.sqrt(sim.background.permittivity)


def widest_cell_um(sim: Simulation) -> float:
    return max(float(axis.widths_um.max()) for axis in _varying(sim).values())


def cells_per_wavelength(sim: Simulation) -> float:
    """The least over the media, each on the widest cell that it touches."""
    axes, band = _varying(sim), band_hz(sim)
    counts = [background_wavelength_um(sim, band[-1]) / widest_cell_um(sim)]
    for part in sim.structures:
        if not part.medium.pec:
            wavelength_um = min(C0 / f / UM / _index(part.medium, f) for f in band)
            bounds = bounds_um(part.geometry)
            counts.append(wavelength_um / max(_widest_um(a, *bounds[i]) for i, a in axes.items()))
    return float(min(counts))


def coarsening(sim: Simulation) -> float:
    """How many of the spec's cells one cell of the first rung may span."""
    limits = [cells_per_wavelength(sim) / COARSEST_CELLS_PER_WAVELENGTH]
    limits += [max(cells, 1) for cells in _shape_limits(sim)]
    limits += [max(cells, 0.4) for cells in _gap_limits(sim)]
    return min(limits)


def crossing_time_s(sim: Simulation) -> float:
    """Long enough for every pulse to end, cross the domain in its slowest medium and return."""
    pulses = [s.source_time for s in sim.sources if s.source_time.type == "gaussian_pulse"]
    end_s = max(((p.offset + 6) / (math.tau * p.fwidth_hz) for p in pulses), default=0)
    axes, freq_hz = _varying(sim), band_hz(sim)[1]
    path_um = math.hypot(*(a.length_um for a in axes.values())) * sim.background.permittivity**0.5
    for part in sim.structures:
        bounds = bounds_um(part.geometry)
        inside = (min(bounds[i][1] - bounds[i][0], a.length_um) for i, a in axes.items())
        index = 0 if part.medium.pec else min(part.medium.permittivity_at(freq_hz).real, 16)
        path_um = max(path_um, math.hypot(*inside) * max(index, 0) ** 0.5)
    return float(end_s + 2 * path_um * UM / C0)


def flux_planes_um(sim: Simulation, axis: int) -> list[float]:
    return [m.position_um for m in sim.monitors if m.type == "flux" and m.axis == AXES[axis]]


def launch_planes_um(source: Source, axis: int) -> list[float]:
    """Where a wave source has a face normal to the axis."""
    if source.type == "tfsf_box":
        return [source.center_um[axis] + side * source.size_um[axis] / 2 for side in (-1, 1)]
    return (
        [] if source.type == "point_dipole" or source.axis != AXES[axis] else [source.position_um]
    )


def room_um(sim: Simulation, axis: int, plane_um: float) -> tuple[float, float]:
    """The nearest flux planes, probes or faces on either side of a plane."""
    others = flux_planes_um(sim, axis)
    others += [m.center_um[axis] for m in sim.monitors if m.type == "field_time"]
    others += [face for part in sim.structures for face in bounds_um(part.geometry)[axis]]
    return (
        max((x for x in others if x <= plane_um), default=-math.inf),
        min((x for x in others if x > plane_um), default=math.inf),
    )


def _index(medium: Medium, freq_hz: float) -> float:
    return max(1.0, min(math.sqrt(abs(medium.permittivity_at(freq_hz))), MAX_INDEX))


def _varying(sim: Simulation) -> dict[int, Axis]:
    axes = Grid.of(sim).axes
    return {index: axis for index, axis in enumerate(axes) if axis.n > 1} or {0: axes[0]}


def _widest_um(axis: Axis, low_um: float, high_um: float) -> float:
    first, last = np.clip(np.searchsorted(axis.nodes_um, [low_um, high_um]) - 1, 0, axis.n - 1)
    return float(axis.widths_um[first : last + 1].max())


def _shape_limits(sim: Simulation) -> Iterator[float]:
    """A cell is no thicker than a slab, and a fifth of a radius."""
    for part in sim.structures:
        shape, bounds = part.geometry, bounds_um(part.geometry)
        for index, axis in _varying(sim).items():
            low, high = bounds[index]
            if high <= 0 or low >= axis.length_um:
                continue
            size_um = high - low
            if not flat_faces_um(shape, index):
                size_um /= 10
                if shape.type == "cylinder":
                    size_um = min(size_um, (shape.radius_um - shape.inner_radius_um) / 2)
            yield size_um / _widest_um(axis, low, high)


def _gap_limits(sim: Simulation) -> Iterator[float]:
    """Sources spread over a few cells, and must not reach a flux plane or cut a structure."""
    for index, axis in _varying(sim).items():
        if axis.mirror:  # a window that stays off the mirror must not come to touch it
            starts = (edge / axis.widths_um[0] for edge in _window_starts_um(sim, index))
            yield from (cells for cells in starts if cells > 0.5)
        for source in sim.sources:
            planes = [p for p in launch_planes_um(source, index) if 0 < p < axis.length_um]
            gaps = [(*room_um(sim, index, plane), 2.0) for plane in planes]
            if source.type == "point_dipole":
                place = source.center_um[index]
                gaps = [(min(place, p), max(place, p), 3.0) for p in flux_planes_um(sim, index)]
            yield from ((high - low) / _widest_um(axis, low, high) / n for low, high, n in gaps)


def _window_starts_um(sim: Simulation, index: int) -> Iterator[float]:
    for monitor in sim.monitors:
        if monitor.type == "flux" and monitor.center_um and monitor.size_um:
            across = cyclic_axes(AXES.index(monitor.axis))
            for other, centre, size in zip(across, monitor.center_um, monitor.size_um, strict=True):
                if other == index:
                    yield centre - size / 2
