"""A Simulation's ports in one form, whichever of the format's two ways declared them."""

from yeeflow.schemas.grid import AXES, Grid, sorted_axes
from yeeflow.schemas.wire import PortPlane, Simulation
from yeeflow.schemas.wire.port_rules import port_normal, ports_of


def with_plain_ports(sim: Simulation) -> Simulation:
    """Each mode_port as an entry of `ports`, where it depends on no source and no mesh."""
    marked = {
        monitor.name: PortPlane(
            name=monitor.name,
            axis=("x", "y", "z")[port_normal(monitor)],
            position_um=monitor.center_um[port_normal(monitor)],
            freqs_hz=monitor.freqs_hz,
            **{key: value for key, value in port if key in PortPlane.model_fields},
        )
        for monitor, port in ports_of(sim)
    }
    if not (marked or sim.ports):
        return sim
    planes = marked | {port.name: port for port in sim.ports or ()}
    monitors = tuple(
        monitor.model_copy(update={"mode_port": None}) if monitor.name in marked else monitor
        for monitor in sim.monitors
    )
    ports = tuple(_across_mirrors(plane, Grid.of(sim)) for plane in planes.values())
    return sim.model_copy(update={"ports": ports, "monitors": monitors})


def _across_mirrors(plane: PortPlane, grid: Grid) -> PortPlane:
    """A window that reaches a mirror is half of one that is centred on it."""
    centre, size = list(plane.center_um), list(plane.size_um)
    for n, a in enumerate(sorted_axes(AXES.index(plane.axis))):
        if grid.axes[a].mirror and grid.axes[a].snap(abs(centre[n]) - size[n] / 2) == 0:
            centre[n], size[n] = 0.0, 2 * abs(centre[n]) + size[n]
    return plane.model_copy(update={"center_um": tuple(centre), "size_um": tuple(size)})
