"""A spec on a mesh, with no mode solved yet: where validating, describing and plotting stop."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from yeeflow.schemas.grid import AXES
from yeeflow.schemas.issues import Issue
from yeeflow.schemas.spec import Spec, load_simulation
from yeeflow.schemas.wire import GaussianPulse, Simulation
from yeeflow.schemas.wire.port_rules import port_normal, ports_of

if TYPE_CHECKING:
    from yeeflow.photonics.scene.model import Scene


@dataclass(frozen=True)
class Fibre:
    """A Gaussian mode whose axis meets the port's plane at the centre of its window."""

    waist_um: float  # the radius where the field is 1/e: half the mode field diameter
    angle_rad: float  # in the port's medium; positive leans the outgoing beam toward +tilt_axis
    tilt_axis: int
    polarization: Literal["s", "p"]  # s has E across the plane of the tilt
    focus_um: float = 0.0  # from the plane to the waist, along the beam toward the device


@dataclass(frozen=True)
class Port:
    """A reference plane. Its window uses the other two axes in x, y, z order, and lies inside the
    absorbing layers: it is cut at a mirror, and spans a one-cell or periodic axis.
    """

    name: str
    axis: int
    position_um: float
    outward: Literal["+", "-"]  # away from the device
    center_um: tuple[float, float]
    size_um: tuple[float, float]
    modes: tuple[str, ...] = ("TE0",)  # TE has E across thickness_axis; a fibre has ("fibre",)
    thickness_axis: int | None = None
    fibre: Fibre | None = None
    fibre_center_um: tuple[float, float] | None = None  # where a cut window had its centre


@dataclass(frozen=True)
class MaterialFit:
    """How far a medium's n and k stray from the material's data over the band."""

    name: str
    error: float
    source: str


@dataclass(frozen=True)
class Layout:
    """Lengths are in the Simulation's coordinates: those of the Scene, less `origin_um`."""

    simulation: Simulation  # without the sources and monitors of ports
    ports: tuple[Port, ...] = ()
    # Each renames ports without changing the device, as {"in": "out", "out": "in"}.
    port_symmetries: tuple[Mapping[str, str], ...] = ()
    freqs_hz: tuple[float, ...] = ()  # ascending
    pulse: GaussianPulse | None = None  # covers freqs_hz
    driven: tuple[str, str] | None = None  # the port and mode that a plain run launches
    scene: Scene | None = None
    origin_um: tuple[float, float, float] = (0.0, 0.0, 0.0)
    fits: tuple[MaterialFit, ...] = ()
    issues: tuple[Issue, ...] = ()  # warnings and notes from laying out
    scene_paths: Mapping[str, str] = field(default_factory=dict)  # "structures[3]": "objects[1]"


def lay_out(spec: Spec | Scene | Layout) -> Layout:
    """Read a Scene or a Simulation and put it on its mesh. Raises YeeflowError `spec-rejected`."""
    if isinstance(spec, Layout):
        return spec
    sim = load_simulation(spec)
    return _of_simulation(sim)


def _of_simulation(sim: Simulation) -> Layout:
    """It keeps its own sources and monitors. Its ports are the monitors that have a mode_port."""
    marked = ports_of(sim)
    monitors = [monitor for monitor, _ in marked] or sim.frequency_monitors
    ports = [
        Port(
            monitor.name,
            port_normal(monitor),
            monitor.center_um[port_normal(monitor)],
            port.out_direction,
            port.center_um,
            port.size_um,
            tuple(f"{mode.polarization}{mode.mode_index}" for mode in port.modes),
            AXES.index(port.thickness_axis) if port.thickness_axis else None,
        )
        for monitor, port in marked
    ]
    times = (source.source_time for source in sim.sources if source.type == "mode_source")
    return Layout(
        sim,
        tuple(ports),
        freqs_hz=tuple(sorted({freq for monitor in monitors for freq in monitor.freqs_hz})),
        pulse=next((time for time in times if time.type == "gaussian_pulse"), None),
    )
