"""Rules that tie a mode port to its monitor, the grid and the source that drives it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from yeeflow.schemas.grid import AXES, Axis, Grid, sorted_axes
from yeeflow.schemas.wire.base import require
from yeeflow.schemas.wire.monitors import ModePort, PortMode, ProfileMonitor
from yeeflow.schemas.wire.sources import ModeSource

if TYPE_CHECKING:
    from yeeflow.schemas.wire.simulation import Simulation

WINDOW_TOLERANCE_UM = 1e-9


def ports_of(sim: Simulation) -> list[tuple[ProfileMonitor, ModePort]]:
    return [(m, m.mode_port) for m in sim.monitors if m.type == "field_dft" and m.mode_port]


def port_normal(monitor: ProfileMonitor) -> int:
    return monitor.size_um.index(0)


def quarter_plane_um(axis: Axis, position_um: float) -> float:
    """The nearest plane a quarter cell above a node, where all components snap alike."""
    cell = axis.snap(position_um, 0.25)
    return 0.75 * axis.node_um(cell) + 0.25 * axis.node_um(cell + 1)


def is_downstream(source: ModeSource, distance_um: float) -> bool:
    return distance_um > 0 if source.direction == "+" else distance_um < 0


def check_ports(sim: Simulation, grid: Grid) -> None:
    ports = ports_of(sim)
    for monitor, port in ports:
        try:
            _check_monitor(monitor, port)
            _check_place(monitor, port, grid)
            _check_drive(monitor, port, sim)
        except ValueError as error:
            raise ValueError(f"the mode_port of monitor {monitor.name}: {error}") from None
    driven = [monitor.name for monitor, port in ports if port.source_index is not None]
    require(len(driven) <= 1, f"only one port may have source_index, not {len(driven)}")


def _check_monitor(monitor: ProfileMonitor, port: ModePort) -> None:
    require(monitor.size_um.count(0) == 1, "the monitor needs exactly one size of 0")
    normal = port_normal(monitor)
    tangential = [field + AXES[a] for field in "EH" for a in sorted_axes(normal)]
    require(set(tangential) <= set(monitor.fields), f"fields must have {', '.join(tangential)}")
    require(monitor.interval_space in (None, (1, 1, 1)), "interval_space must be absent")
    require(monitor.apodization is None, "apodization must be absent")
    require(port.thickness_axis != AXES[normal], "thickness_axis must lie in the plane")


def _interior_um(axis: Axis) -> tuple[float, float]:
    return axis.node_um(axis.interior[0]), axis.node_um(axis.interior[1])


def _check_place(monitor: ProfileMonitor, port: ModePort, grid: Grid) -> None:
    normal = port_normal(monitor)
    low, high = _interior_um(grid.axes[normal])
    given = monitor.center_um[normal]
    require(
        all(low < plane < high for plane in (given, quarter_plane_um(grid.axes[normal], given))),
        f"its plane at {given} µm must be strictly inside the interior ({low:.9g}, {high:.9g})",
    )
    for a, center, size in zip(sorted_axes(normal), port.center_um, port.size_um, strict=True):
        middle, half = monitor.center_um[a], monitor.size_um[a] / 2
        for region, (low, high) in (
            ("monitor", (middle - half, middle + half)),
            ("interior", _interior_um(grid.axes[a])),
        ):
            require(
                low + size / 2 - WINDOW_TOLERANCE_UM <= center
                and center <= high - size / 2 + WINDOW_TOLERANCE_UM,
                f"its window, {size} µm wide at {AXES[a]} = {center}, must lie inside the "
                f"{region} [{low:.9g}, {high:.9g}]",
            )


def _check_drive(monitor: ProfileMonitor, port: ModePort, sim: Simulation) -> None:
    index = port.source_index
    if index is None:
        return
    source = sim.sources[index] if index < len(sim.sources) else None
    if not isinstance(source, ModeSource) or source.mode_solve is None:
        raise ValueError(f"source_index {index} must name a mode_source that has mode_solve")
    normal = port_normal(monitor)
    require(source.axis == AXES[normal], f"its source must have axis {AXES[normal]}")
    require(source.direction != port.out_direction, "out_direction must oppose its source's")
    require(
        is_downstream(source, monitor.center_um[normal] - source.position_um),
        f"it must lie downstream of its source, which is at {source.position_um} µm",
    )
    family = source.mode_solve.polarization
    if port.thickness_axis == AXES[sorted_axes(normal)[0]]:  # the two label the families oppositely
        family = "TM" if family == "TE" else "TE"
    launched = PortMode(polarization=family, mode_index=source.mode_solve.mode_index)
    require(launched in port.modes, f"modes lacks the launched mode {family}{launched.mode_index}")
