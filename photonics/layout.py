"""A spec on a mesh, with no mode solved yet: where validating, describing and plotting stop."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from yeeflow.photonics.plain_ports import with_plain_ports
from yeeflow.photonics.scene.recognition import AnySpec, load_spec
from yeeflow.results.folder import SCENE_FILE
from yeeflow.results.result import Result
from yeeflow.results.scene_file import stored_scene_text
from yeeflow.schemas.grid import AXES
from yeeflow.schemas.issues import Issue
from yeeflow.schemas.wire import GaussianPulse, Simulation

if TYPE_CHECKING:
    from yeeflow.photonics.scene.model import Scene

MODE_LABEL = "T[EM]([12]?[0-9]|3[01])"
_WIRE_PATH = re.compile(r"((?:structures|sources|monitors|ports)\[\d+\])(?:\.[a-z_]+)*")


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
    guide_center_um: tuple[float, float] | None = None  # of the guide or beam, if known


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


class _Kept(BaseModel, defer_build=True):
    """The part of a Layout that scene.json holds."""

    origin_um: tuple[float, float, float]
    ports: tuple[Port, ...]
    port_symmetries: tuple[Mapping[str, str], ...]
    freqs_hz: tuple[float, ...]
    pulse: GaussianPulse | None
    fits: tuple[MaterialFit, ...]


def lay_out(spec: AnySpec | Layout) -> Layout:
    """Read a Scene or a Simulation and put it on its mesh. Raises YeeflowError `spec-rejected`."""
    if isinstance(spec, Layout):
        return spec
    if isinstance(loaded := load_spec(spec), Simulation):
        return _of_simulation(loaded)
    from yeeflow.photonics.scene.compiler import compile_scene

    return compile_scene(loaded)


def runnable(layout: Layout) -> Simulation:
    """What a plain run solves. Where a port is driven, this solves its modes."""
    if layout.driven is None:
        return layout.simulation
    from yeeflow.photonics.ports.launch import excite

    return excite(layout, *layout.driven)


def holding(layout: Layout, sim: Simulation) -> Layout:
    """The same ports, band and origin with another Simulation, which has its sources already."""
    return replace(layout, simulation=sim, driven=None)


def at_scene_paths(issues: Iterable[Issue], layout: Layout) -> list[Issue]:
    """Issues of a laid-out Simulation, pointing to the parts of its Scene."""

    def renamed(text: str) -> str:
        return _WIRE_PATH.sub(lambda found: layout.scene_paths.get(found[1], found[0]), text)

    def moved(found: Issue) -> Issue:
        place = found.path or (found.detail or {}).get("place", "")
        named = _WIRE_PATH.search(place)
        path = renamed(named[0]) if named else found.path
        fix = found.fix and found.fix.replace("run.courant", "numerics.courant")
        message = renamed(found.message)
        if named and re.search(r"\d µm", message):
            corner = ", ".join(f"{x:.6g}" for x in layout.origin_um)
            message += f" Places here count from the Scene's point ({corner}) µm."
        return found.model_copy(update={"path": path, "message": message, "fix": fix})

    return [moved(found) if layout.scene else found for found in issues]


def scene_text(layout: Layout) -> str | None:
    """The scene.json that makes a result answer in the Scene's terms, if the layout has one."""
    if layout.scene is None:
        return None
    kept = _Kept.model_validate(layout, from_attributes=True).model_dump(mode="json")
    return stored_scene_text(layout.scene.text(), kept)


def layout_of(result: Result) -> Layout:
    """The ports, band and origin of a result, round the Simulation that was solved."""
    if result.laid_out is None:
        return lay_out(result.simulation)
    with result.reading(SCENE_FILE):
        kept = _Kept.model_validate(result.laid_out)
    return Layout(result.simulation, **dict(kept))


def _of_simulation(sim: Simulation) -> Layout:
    """A Simulation's ports and band. It keeps its own sources and monitors."""
    planes = with_plain_ports(sim).ports or ()
    ports = tuple(
        Port(
            plane.name,
            AXES.index(plane.axis),
            plane.position_um,
            plane.out_direction,
            plane.center_um,
            plane.size_um,
            tuple(f"{mode.polarization}{mode.mode_index}" for mode in plane.modes),
            AXES.index(plane.thickness_axis) if plane.thickness_axis else None,
        )
        for plane in planes
    )
    bands = [each.freqs_hz for each in planes] or [m.freqs_hz for m in sim.frequency_monitors]
    launches = [s for s in sim.sources if s.type == "mode_source" or not s.amplitude]
    pulses = (s.source_time for s in launches if s.source_time.type == "gaussian_pulse")
    freqs_hz = tuple(sorted({freq for band in bands for freq in band}))
    return Layout(sim, ports, freqs_hz=freqs_hz, pulse=next(pulses, None))
