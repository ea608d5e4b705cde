"""The rungs of a spec: the same problem at any setting of the Knobs."""

import math
from collections.abc import Callable
from functools import cache
from itertools import product

from yeeflow.convergence.refinement.base_mesh import base_axes, fitting_unit
from yeeflow.convergence.refinement.flattening import flattened
from yeeflow.convergence.refinement.knobs import OPENING_LEVELS, Knobs
from yeeflow.convergence.refinement.remeshing import Remesher, Rung
from yeeflow.convergence.refinement.scales import coarsening
from yeeflow.convergence.surfaces import has_first_order_curves
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.metrics.base import Metric
from yeeflow.photonics.refinement import FIRST_LEVEL
from yeeflow.raster.checks import engine_issues
from yeeflow.raster.tilted import ROOMY_COURANT
from yeeflow.schemas.checks.stages import runnable_issues
from yeeflow.schemas.grid import Grid, yee_offset
from yeeflow.schemas.issues import Issue, YeeflowError, errors_in, rejection
from yeeflow.schemas.wire import PointDipole, Simulation

Ladder = Callable[[Knobs], Rung]
SHEET_DIPOLES = 8
SMOOTHING = ("tensor_full", "tensor")  # the most accurate first


def spec_ladder(spec: Simulation, metric: Metric) -> Ladder:
    """Raises YeeflowError if the spec cannot run, be measured or be refined faithfully."""
    sim = flattened(prepared(spec, metric))
    unit = FIRST_LEVEL * coarsening(sim)
    # A long time step may make a pole unstable: shorten the step a little, then the cells.
    for finer, slower in product(range(10), (1.0, 0.9, 0.8)):
        cells = fitting_unit(sim, unit * 0.8**finer)
        remesher = Remesher(sim, base_axes(sim, cells), cells, FIRST_LEVEL, metric.spectral)
        remesher = remesher.with_courant(slower * sim.run.courant)
        try:
            errors = [
                e for m in OPENING_LEVELS[:3] for e in errors_of(remesher.rung(Knobs(m), m).sim)
            ]
        except YeeflowError as error:
            errors = [*error.issues] or [error.issue]
        if not errors:
            return cache(lambda knobs: remesher.rung(knobs, knobs.level))  # noqa: B023
    message = f"No other mesh can hold this spec: {errors[0].message}"
    raise YeeflowError("cannot-refine", message, errors[0].fix, path=errors[0].path)


def prepared(spec: Simulation, metric: Metric) -> Simulation:
    """The checked spec, with its length as a time and the best smoothing that it allows."""
    spec = metric.unmeshed(spec)
    _refuse_meshed_sources(spec)
    if errors := errors_of(spec):
        raise rejection(errors)
    metric.check_layout(lay_out(spec))
    spec = metric.prepare(spec)
    grid = Grid.of(spec)
    if not grid.varying:
        message = "Every axis has one cell, so there is no mesh to refine."
        raise YeeflowError("cannot-refine", message, "Enlarge size_um.", path="size_um")
    time_s = spec.run.run_time_s or grid.n_steps * grid.dt_s
    courant = min(spec.run.courant, ROOMY_COURANT if has_first_order_curves(spec) else 1)
    run = spec.run.model_copy(update={"run_time_s": time_s, "n_steps": None, "courant": courant})
    sources = tuple(
        _on_its_mirrors(s, grid) if s.type == "point_dipole" and spec.placement == "snap" else s
        for s in spec.sources
    )
    sim = spec.model_copy(update={"run": run, "placement": "exact", "sources": sources})
    for method in SMOOTHING:
        smoothed = sim.model_copy(update={"subpixel": True, "subpixel_method": method})
        if not errors_in(engine_issues(smoothed)):
            return smoothed
    return sim


def errors_of(sim: Simulation) -> list[Issue]:
    return errors_in(runnable_issues(sim)) or errors_in(engine_issues(sim))


def _on_its_mirrors(dipole: PointDipole, grid: Grid) -> PointDipole:
    """A dipole that snaps onto a mirror has no image, and one that snaps off it has."""
    centre, amplitude = list(dipole.center_um), dipole.amplitude
    for index, axis in enumerate(grid.axes):
        if axis.mirror and yee_offset(dipole.polarization, index):
            amplitude *= 2 if centre[index] <= 1e-9 else 1
        elif axis.mirror and axis.snap(centre[index]) == 0:
            centre[index] = 0.0
    return dipole.model_copy(update={"center_um": tuple(centre), "amplitude": amplitude})


def _refuse_meshed_sources(sim: Simulation) -> None:
    grid, cells = Grid.of(sim), {}
    for index, source in enumerate(sim.sources):
        if source.type == "mode_source":
            raise YeeflowError(
                "cannot-refine",
                f"sources[{index}] is a mode source, whose profile belongs to this one mesh.",
                "Mark its ports and use an s_parameter metric, which solves each mesh's modes.",
                path=f"sources[{index}]",
            )
        if source.type == "point_dipole":
            cells[grid.snap(source.polarization, source.center_um)] = index
    steps = [step for step in product((-1, 0, 1), repeat=3) if math.hypot(*step) == 1]
    packed = [
        index
        for (i, j, k), index in cells.items()
        if any((i + di, j + dj, k + dk) in cells for di, dj, dk in steps)
    ]
    if len(packed) >= SHEET_DIPOLES:
        raise YeeflowError(
            "cannot-refine",
            f"Dipoles fill {len(packed)} neighbouring cells. Such a sheet belongs to this one "
            "mesh: on a finer one it would be a row of separate points.",
            "Launch with a plane wave, a tfsf_box or single dipoles.",
            path=f"sources[{min(packed)}]",
        )
