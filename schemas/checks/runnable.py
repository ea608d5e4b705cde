"""The `runnable` stage: the layers, sources and flux planes leave a run that makes sense."""

from collections.abc import Iterator

from yeeflow.schemas.grid import AXES, Grid, round_half_up
from yeeflow.schemas.issues import Issue, abridged, issue
from yeeflow.schemas.wire import PointDipole, Simulation

INTERIOR_TOLERANCE_UM = 1e-9
SHEET_MIN_DIPOLES = 8
SHEET_THICKNESS_CELLS = 1.01


def runnable_issues(sim: Simulation) -> list[Issue]:
    grid = Grid.of(sim)
    checks = _no_sources, _overlaps, _flux_planes, _ramps, _dipoles
    return abridged(found for check in checks for found in check(sim, grid))


def _no_sources(sim: Simulation, grid: Grid) -> Iterator[Issue]:
    if not sim.sources:
        yield issue("no-sources", "sources is empty, so the fields stay zero.", path="sources")


def _overlaps(sim: Simulation, grid: Grid) -> Iterator[Issue]:
    for axis in grid.axes:
        low, high = axis.interior
        if low >= high:
            yield issue(
                "boundary-layers-overlap",
                f"{axis.layers} {axis.boundary} layers per face leave no interior among the "
                f"{axis.n} cells along {axis.name}.",
                f"Enlarge size_um, which includes the layers, or lower {axis.boundary}_num_layers. "
                f"For a 2D or 1D run, set boundaries.{axis.name} to periodic.",
                path=f"boundaries.{axis.name}",
            )


def _flux_planes(sim: Simulation, grid: Grid) -> Iterator[Issue]:
    for i, monitor in enumerate(sim.monitors):
        if monitor.type != "flux":
            continue
        axis = grid.axes[AXES.index(monitor.axis)]
        if axis.graded or not axis.layers:
            continue
        low, high = axis.layers + 1, axis.n - axis.layers - 1
        if not low <= round_half_up(monitor.position_um / axis.dl_um) <= high:
            yield issue(
                "flux-plane-in-boundary",
                f"The flux plane {monitor.name} at {axis.name} = {monitor.position_um} µm is not "
                f"clear of the {axis.boundary} layers.",
                f"Put it between {axis.node_um(low):.9g} and {axis.node_um(high):.9g} µm."
                if low <= high
                else "Enlarge the domain.",
                path=f"monitors[{i}]",
                monitor=monitor.name,
            )


def _ramps(sim: Simulation, grid: Grid) -> Iterator[Issue]:
    run_s = sim.run.run_time_s or grid.n_steps * grid.dt_s
    for i, source in enumerate(sim.sources):
        wave = source.source_time
        if wave.type == "cw" and run_s < (ramp_s := wave.ramp_cycles / wave.freq0_hz):
            yield issue(
                "cw-ramp-longer-than-run",
                f"The ramp of sources[{i}] takes {ramp_s:.4g} s, but the run only {run_s:.4g} s.",
                path=f"sources[{i}].source_time",
            )


def _dipoles(sim: Simulation, grid: Grid) -> Iterator[Issue]:
    interiors = [
        (a, axis.node_um(axis.interior[0]), axis.node_um(axis.interior[1]))
        for a, axis in enumerate(grid.axes)
        if axis.layers and axis.interior[0] < axis.interior[1]
    ]
    outside = {
        i: (a, source.center_um[a], low, high)
        for i, source in enumerate(sim.sources)
        if source.type == "point_dipole"
        for a, low, high in reversed(interiors)
        if not low - INTERIOR_TOLERANCE_UM <= source.center_um[a] <= high + INTERIOR_TOLERANCE_UM
    }
    for group in _groups(sim, grid) if outside else ():
        if offenders := [i for i in group if i in outside]:
            a, position, low, high = outside[offenders[0]]
            others = f" So do {len(offenders) - 1} more dipoles of its sheet." * (len(group) > 1)
            yield issue(
                "source-in-boundary",
                f"The dipole sources[{offenders[0]}] lies in the {grid.axes[a].boundary} layers, "
                f"at {AXES[a]} = {position} µm.{others}",
                f"Keep {AXES[a]} between {low:.9g} and {high:.9g} µm, or enlarge the domain.",
                path=f"sources[{group[0]}]",
            )


def _groups(sim: Simulation, grid: Grid) -> Iterator[range]:
    """The sources' indices, singly or as sheets of consecutive dipoles."""
    start = 0
    while start < len(sim.sources):
        count = max(_sheet_length(sim, grid, start, axis) for axis in range(3))
        stop = start + (count if count >= SHEET_MIN_DIPOLES else 1)
        yield range(start, stop)
        start = stop


def _sheet_length(sim: Simulation, grid: Grid, start: int, a: int) -> int:
    """How many dipoles in a row, from `start` on, lie in one thin slab across axis `a`."""
    first, axis = sim.sources[start], grid.axes[a]
    if not isinstance(first, PointDipole) or axis.n == 1:
        return 0
    low_um = high_um = first.center_um[a]
    cell_um = axis.widths_um[axis.snap(low_um, 0.5)] if axis.graded else axis.dl_um
    for i in range(start, len(sim.sources)):
        source = sim.sources[i]
        if source.type != "point_dipole":
            return i - start
        low_um, high_um = min(low_um, source.center_um[a]), max(high_um, source.center_um[a])
        if high_um - low_um > SHEET_THICKNESS_CELLS * cell_um:
            return i - start
    return len(sim.sources) - start
