"""Where a port's monitor and source lie on the grid."""

from dataclasses import dataclass
from typing import Self

from yeeflow.photonics.layout import Port
from yeeflow.photonics.modes.plane import Plane, Window
from yeeflow.photonics.modes.windows import check_size, window_of
from yeeflow.schemas.grid import Axis, Grid, sorted_axes
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation

SOURCE_CELLS = 2  # from the source to the monitor
MAX_MOVE_CELLS = 6  # how far from its port a monitor may go to make room for the source
ON_MIRROR_UM = 1e-6


@dataclass(frozen=True)
class Site:
    """The monitor has E on `plane`, and H half a cell above. Phases refer to the port itself."""

    port: Port
    plane: Plane
    window: Window

    @classmethod
    def of(cls, sim: Simulation, port: Port, freq_hz: float) -> Self:
        grid = Grid.of(sim)
        axis, side = grid.axes[port.axis], inward(port)
        first, last = axis.interior[0] + 1, axis.interior[1] - 1
        low, high = (first + SOURCE_CELLS, last) if side > 0 else (first, last - SOURCE_CELLS)
        wanted = axis.snap(port.position_um, 0.25)
        node = min(max(wanted, low), high)
        if low > high or abs(node - wanted) > MAX_MOVE_CELLS:
            problem = f"lies in the absorbing layers, or on an axis ({axis.name}) without room"
            raise invalid(port, problem, "Move it inward, or enlarge the domain.")
        check_size(grid.num_cells // axis.n)
        plane = Plane.of(sim, port.axis, node, freq_hz)
        if any(across.bloch_k_per_um for across in plane.axes):
            raise invalid(port, "lies across a Bloch vector", "Use a plane wave instead.")
        centre = centre_um(port)
        u, v = (
            (int(centre[a] > ON_MIRROR_UM) if start == 0 and across.mirror else start, stop)
            for a, across, (start, stop) in zip(
                plane.across,
                plane.axes,
                window_of(plane, port.center_um, port.size_um),
                strict=True,
            )
        )
        return cls(port, plane, (u, v))

    @property
    def axis(self) -> Axis:
        return self.plane.grid.axes[self.port.axis]

    @property
    def side(self) -> int:
        return inward(self.port)

    @property
    def source_node(self) -> int:
        return self.plane.node - SOURCE_CELLS * self.side


def inward(port: Port) -> int:
    """+1 if the wave that enters the device travels toward +axis."""
    return 1 if port.outward == "-" else -1


def centre_um(port: Port) -> list[float]:
    """Of the guide or the beam, as x, y, z."""
    centre = dict(zip(sorted_axes(port.axis), port.guide_center_um or port.center_um, strict=True))
    return [centre.get(a, port.position_um) for a in range(3)]


def invalid(port: Port, problem: str, fix: str) -> YeeflowError:
    return YeeflowError("port-invalid", f"Port {port.name!r} {problem}.", fix, path="ports")
