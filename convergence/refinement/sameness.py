"""Tells whether two Simulations on different meshes pose the same problem."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from yeeflow.convergence.refinement.scales import bounds_um, widest_cell_um
from yeeflow.photonics.metrics.base import Metric
from yeeflow.schemas.grid import AXES, Grid, cyclic_axes
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation

EXACT_UM = 1e-8
_KEEP_PLACES = "Give sizes and positions in µm, not rounded to the mesh; yeeflow interpolates."
_PLACES = {"center_um", "size_um", "position_um", "interval_steps", "interval_space"}


class _Fact(NamedTuple):
    path: str
    what: str
    value: Any
    slack: float | None = None  # None: the values must be equal
    fix: str = "Make it independent of the cell size."


def require_same_problem(coarse: Simulation, fine: Simulation, metric: Metric) -> None:
    coarse_um, fine_um = widest_cell_um(coarse), widest_cell_um(fine)
    if fine_um >= coarse_um:
        message = f"The builder's cells do not shrink: {coarse_um:.6g}, then {fine_um:.6g} µm."
        raise YeeflowError("cannot-refine", message, "Use its argument as grid.dl_um.", path="grid")
    for was, now in zip(_facts(coarse, metric), _facts(fine, metric), strict=True):
        if was.slack is None:
            same = was.value == now.value
        else:
            same = np.allclose(was.value, now.value, rtol=0, atol=was.slack)
        if not same:
            message = (
                f"The problem changes with the mesh: {was.what} is {str(was.value)[:120]} at "
                f"{coarse_um:.6g} µm, but {str(now.value)[:120]} at {fine_um:.6g} µm."
            )
            raise YeeflowError("cannot-refine", message, was.fix, path=was.path)


def _facts(sim: Simulation, metric: Metric) -> Iterator[_Fact]:
    """The first facts fix how many follow."""
    grid, cell_um = Grid.of(sim), widest_cell_um(sim)
    kinds = (
        [s.geometry.type for s in sim.structures],
        [i.type for i in (*sim.sources, *sim.monitors)],
    )
    yield _Fact("structures", "the list of shapes, sources and monitors", kinds)
    yield _Fact("size_um", "the choice of one-cell axes", [axis.n == 1 for axis in grid.axes])
    for key in ("boundaries", "symmetry", "background", "bloch_k_per_um"):
        yield _Fact(key, key, getattr(sim, key))
    time_s = grid.n_steps * grid.dt_s
    yield _Fact("run", "the run time", time_s, 0.05 * time_s, "Give run_time_s, not n_steps.")
    for axis in grid.axes:
        if axis.layers:
            key = f"{axis.boundary}_num_layers"
            fix = f"Set {key} to a fixed thickness divided by the cell size."
            what = f"the layers' thickness on {axis.name}"
            yield _Fact(key, what, axis.layer_depth_um, cell_um, fix)
            yield _Fact("size_um", f"the length of {axis.name}", axis.length_um, 2 * cell_um)
        elif axis.n > 1:
            fix = "Choose a cell size that divides it, or give the axis graded coords."
            what = f"the period or wall distance on {axis.name}"
            yield _Fact("size_um", what, axis.length_um, EXACT_UM, fix)
        elif metric.follows_thickness:
            fix = "Give the other axes graded coords, and keep grid.dl_um fixed."
            what = f"the thickness of the one-cell axis {axis.name}, which scales this metric,"
            yield _Fact("grid.dl_um", what, axis.length_um, EXACT_UM, fix)
    yield from _item_facts(sim, grid, metric)


def _item_facts(sim: Simulation, grid: Grid, metric: Metric) -> Iterator[_Fact]:
    varying = grid.varying
    # Along an open axis everything may slide together, so places count from the first source.
    origin = [0.0] * 3
    for index, place in _places_um(sim.sources[0]):
        if grid.axes[index].layers and not grid.axes[index].mirror:
            origin[index] = place

    for i, part in enumerate(sim.structures):
        yield _Fact(f"structures[{i}].medium", f"the medium of structures[{i}]", part.medium)
        for index in varying:
            axis = grid.axes[index]
            ends = axis.node_um(axis.interior[0] // 2), axis.node_um(axis.n - axis.layers // 2)
            faces = [
                face - origin[index]
                if ends[0] < face < ends[1]
                else math.copysign(math.inf, face - ends[0] - EXACT_UM)
                for face in bounds_um(part.geometry)[index]
            ]
            what = f"the extent of structures[{i}] on {axis.name}"
            yield _Fact(f"structures[{i}].geometry", what, faces, EXACT_UM, _KEEP_PLACES)

    items: list[tuple[str, Any]] = [(f"sources[{i}]", s) for i, s in enumerate(sim.sources)]
    items += [(f"monitors[{i}]", monitor) for i, monitor in enumerate(sim.monitors)]
    for path, item in items:
        dipole = item.type == "point_dipole"
        yield _Fact(
            path, path, item.model_dump(exclude=_PLACES | ({"amplitude"} if dipole else set()))
        )
        places = [place - origin[index] for index, place in _places_um(item) if index in varying]
        loose = item.type in ("field_dft", "tfsf_box")  # their faces snap to the mesh anyway
        slack = 2 * widest_cell_um(sim) if loose else EXACT_UM
        yield _Fact(path, f"the place of {path}", places, slack, _KEEP_PLACES)
        if dipole and metric.follows_source_strength:
            sizes_um = grid.sample_cell_um(item.polarization, item.center_um)
            moment = item.amplitude * math.prod(sizes_um[index] for index in varying)
            fix = f"amplitude is a density: divide it by dl_um**{len(varying)}."
            yield _Fact(
                f"{path}.amplitude", f"the moment of {path}", moment, 1e-9 * abs(moment), fix
            )


def _places_um(item: Any) -> list[tuple[int, float]]:
    """The axis and position of each point, plane or edge of a source or monitor."""
    places, across = [], [0, 1, 2]
    if hasattr(item, "position_um"):
        places = [(AXES.index(item.axis), item.position_um)]
        across = list(cyclic_axes(places[0][0]))
    sizes = getattr(item, "size_um", None) or (0, 0, 0)
    for index, centre, size in zip(
        across, getattr(item, "center_um", None) or (), sizes, strict=False
    ):
        places += [(index, centre - size / 2), (index, centre + size / 2), (index, centre)]
    return places
