"""Rules that tie several parts of a Simulation together. Each raises ValueError when broken."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

from yeeflow.schemas.grid import AXES, Axis, Grid, cyclic_axes, round_half_up
from yeeflow.schemas.limits import INT32_MAX
from yeeflow.schemas.wire.base import require
from yeeflow.schemas.wire.port_rules import check_ports
from yeeflow.schemas.wire.sources import PlaneWave

if TYPE_CHECKING:
    from yeeflow.schemas.wire.simulation import Simulation

EDGE_TOLERANCE_UM = 1e-9  # n·dl may fall a rounding error short of the size that was asked for


def check_root_rules(sim: Simulation) -> None:
    try:
        grid = Grid.of(sim)
        _check_size(grid)
        for axis in grid.axes:
            _check_boundary(axis)
        _check_sources(sim, grid)
        _check_monitors(sim, grid)
        _check_settle(sim)
        check_ports(sim, grid)
    except ArithmeticError:
        raise ValueError(
            "a size, position, spacing or run time is too large or too small to count cells and "
            "steps with; lengths are in µm and times in seconds"
        ) from None


def _check_settle(sim: Simulation) -> None:
    if rule := sim.run.settle:
        probes = {m.name: m.fields for m in sim.monitors if m.type == "field_time"}
        require(
            rule.field in probes.get(rule.monitor, ()),
            f"run.settle needs a field_time monitor {rule.monitor[:80]!r} with {rule.field}",
        )


def fitting_parity(polarization: str, axis: Axis) -> int:
    """The mirror that a wave of this E fits: electric (-1) if E is normal to it, else magnetic."""
    return -1 if polarization[1] == axis.name else 1


def _check_size(grid: Grid) -> None:
    nx, ny, nz = grid.shape
    require(
        -(-nx // 32) * 32 * ny * (nz + 2) <= INT32_MAX,
        f"a grid of {nx:.9g} × {ny:.9g} × {nz:.9g} cells is past the format's limit of 2³¹, "
        "padding included; raise grid.dl_um or shrink size_um",
    )
    if not (0 < grid.dt_s * grid.n_steps < math.inf):
        raise OverflowError


def _check_boundary(axis: Axis) -> None:
    name, kind = axis.name, axis.boundary
    require(
        kind == "bloch" or not axis.bloch_k_per_um,
        f"bloch_k_per_um is {axis.bloch_k_per_um} along {name}, but boundaries.{name} is {kind}",
    )
    if kind == "periodic":
        require(not axis.mirror, f"symmetry along {name} needs a boundary other than periodic")
    if kind == "periodic" and axis.graded:
        first, last = axis.widths_um[[0, -1]]
        require(
            math.isclose(first, last, rel_tol=1e-12),
            f"the first and last cells of the periodic axis {name} must be equally wide, "
            f"not {first} and {last} µm",
        )


def _check_inside(path: str, axes: Iterable[Axis], point_um: Iterable[float]) -> None:
    for axis, position in zip(axes, point_um, strict=True):
        if not -EDGE_TOLERANCE_UM <= position <= axis.length_um + EDGE_TOLERANCE_UM:
            raise ValueError(
                f"{path} has {axis.name} = {position} µm, outside the domain "
                f"[0, {axis.length_um:.9g}] (the origin is the low corner)"
            )


def _check_sources(sim: Simulation, grid: Grid) -> None:
    for i, source in enumerate(sim.sources):
        if source.type == "plane_wave":
            _check_plane_wave(f"sources[{i}]", source, grid)
        elif source.type != "mode_source":
            _check_inside(f"sources[{i}].center_um", grid.axes, source.center_um)


def _check_plane_wave(path: str, wave: PlaneWave, grid: Grid) -> None:
    along = AXES.index(wave.axis)
    _check_inside(f"{path}.position_um", [grid.axes[along]], [wave.position_um])
    require(
        not grid.axes[along].mirror,
        f"{path} travels along {wave.axis}, so symmetry along {wave.axis} must be 0",
    )
    for index, tilt in zip(cyclic_axes(along), wave.tilt, strict=True):
        axis = grid.axes[index]
        parity = fitting_parity(wave.polarization, axis)
        kinds = ["bloch"] if tilt else ["periodic", "bloch", "pmc" if parity == 1 else "pec"]
        require(
            axis.boundary in kinds,
            f"boundaries.{axis.name} is {axis.boundary}, but the plane wave {path} needs "
            f"{' or '.join(kinds)} there",
        )
        mirrors = [0] if axis.wraps else [0, parity]
        require(
            axis.mirror in mirrors,
            f"symmetry along {axis.name} is {axis.mirror}, but with {axis.boundary} faces the "
            f"{wave.polarization} plane wave {path} needs {' or '.join(map(str, mirrors))}",
        )


def _check_monitors(sim: Simulation, grid: Grid) -> None:
    for i, monitor in enumerate(sim.monitors):
        if monitor.type == "flux":
            along = AXES.index(monitor.axis)
            if monitor.center_um:
                across = [grid.axes[a] for a in cyclic_axes(along)]
                _check_inside(f"monitors[{i}].center_um", across, monitor.center_um)
            axis = grid.axes[along]
            require(
                axis.graded or 1 <= round_half_up(monitor.position_um / axis.dl_um) < axis.n,
                f"monitors[{i}].position_um is {monitor.position_um}, but a flux plane must be at "
                f"least a cell inside the domain [0, {axis.length_um:.9g}] along {axis.name}",
            )
        elif monitor.type != "field_snapshot":
            _check_inside(f"monitors[{i}].center_um", grid.axes, monitor.center_um)
