"""The rows of an S-matrix: each mode of each port, those beyond a mirror included."""

import difflib
import functools
import re
from dataclasses import dataclass, replace

import numpy as np

from yeeflow.photonics.layout import Layout, Port
from yeeflow.photonics.ports.fibre import fibre_wave
from yeeflow.photonics.ports.guide import guide_waves
from yeeflow.photonics.ports.site import ON_MIRROR_UM, Site, centre_um, invalid
from yeeflow.photonics.ports.wave import Wave
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import sorted_axes
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation

SAME_PLACE_UM = 2e-3  # layout files round to 1 nm


@dataclass(frozen=True)
class Channel:
    """One mode of one port. For a port behind mirrors, `home` is its image in the solved part,
    and `flips` are the axes of those mirrors.
    """

    port: Port
    mode: str
    home: Port
    flips: tuple[int, ...]
    monitor: str
    sim: Simulation
    freqs_hz: tuple[float, ...]

    @property
    def name(self) -> str:
        return f"{self.port.name}:{self.mode}"

    @functools.cached_property
    def wave(self) -> Wave:
        """Of the home port. The first use solves its modes."""
        return _waves(self.sim, self.home, self.freqs_hz)[self.mode]


def channels_of(layout: Layout) -> list[Channel]:
    """By port, then by mode."""
    if not layout.ports:
        fix = "Add ports, or give field_dft planes of a Simulation a mode_port."
        raise YeeflowError("port-invalid", "The spec has no ports.", fix, path="ports")
    sim = layout.simulation.model_copy(update={"sources": (), "monitors": (), "ports": None})
    mirrored = [a for a in range(3) if sim.symmetry[a]]
    ports, channels = list(layout.ports), []
    for port in ports:  # the list grows, so that images have images
        for a in mirrored:
            image = reflected(port, (a,))
            if not any(same_place(image, other) for other in ports):
                suffix = f"_image_{'xyz'[a]}"
                ports.append(replace(image, name=port.name + suffix))
    for port in ports:
        flips = tuple(a for a in mirrored if centre_um(port)[a] < -ON_MIRROR_UM)
        image = reflected(port, flips)
        home = next(other for other in ports if same_place(image, other)) if flips else port
        if set(home.modes) != set(port.modes):
            problem = f"lists other modes than its mirror image {home.name!r}"
            raise invalid(port, problem, "Give both the same modes.")
        monitor = f"port{ports.index(home) + 1}_{re.sub('[^A-Za-z0-9_-]', '_', home.name)[:60]}"
        channels += [
            Channel(port, mode, home, flips, monitor, sim, layout.freqs_hz) for mode in port.modes
        ]
    return channels


def find_channels(channels: list[Channel], name: str, path: str) -> list[Channel]:
    """All the modes of a port, or the one of "port:mode"."""
    found = [c for c in channels if name == c.port.name] or [c for c in channels if name == c.name]
    if not found:
        known = [channel.name for channel in channels]
        fix = f"Use one of {difflib.get_close_matches(name, known, 12, 0)}, or a port's name alone."
        raise YeeflowError("invalid-argument", f"There is no port {name!r:.80}.", fix, path=path)
    return found


def reflection(flips: tuple[int, ...]) -> Floats:
    return np.diag([-1.0 if a in flips else 1.0 for a in range(3)])


def reflected(port: Port, flips: tuple[int, ...]) -> Port:
    signs = reflection(flips).diagonal().tolist()
    u, v = sorted_axes(port.axis)
    centre, fibre = centre_um(port), port.fibre
    return replace(
        port,
        position_um=signs[port.axis] * port.position_um,
        outward="+" if (port.outward == "+") == (signs[port.axis] > 0) else "-",
        center_um=(signs[u] * port.center_um[0], signs[v] * port.center_um[1]),
        guide_center_um=(signs[u] * centre[u], signs[v] * centre[v]),
        fibre=fibre and replace(fibre, angle_rad=signs[fibre.tilt_axis] * fibre.angle_rad),
    )


def outward_vector(port: Port) -> Floats:
    """The way in which light leaves the device."""
    angle_rad = port.fibre.angle_rad if port.fibre else 0.0
    vector = np.eye(3)[port.axis] * np.cos(angle_rad) * (1 if port.outward == "+" else -1)
    return np.asarray(
        vector + np.eye(3)[port.fibre.tilt_axis if port.fibre else 0] * np.sin(angle_rad)
    )


def same_place(first: Port, second: Port) -> bool:
    return np.allclose(outward_vector(first), outward_vector(second)) and np.allclose(
        centre_um(first), centre_um(second), rtol=0, atol=SAME_PLACE_UM
    )


@functools.lru_cache(maxsize=32)
def _waves(sim: Simulation, port: Port, freqs_hz: tuple[float, ...]) -> dict[str, Wave]:
    site = Site.of(sim, port, (freqs_hz[0] + freqs_hz[-1]) / 2)
    if port.fibre:
        return {mode: fibre_wave(site, port.fibre, freqs_hz) for mode in port.modes}
    return guide_waves(site, freqs_hz)
