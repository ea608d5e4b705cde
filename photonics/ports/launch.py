"""Turns a Layout into the Simulation that drives one mode of one port."""

import math
from typing import Any

import numpy as np

from yeeflow.photonics.layout import Layout
from yeeflow.photonics.metrics.fields.regions import field_monitor, tangential
from yeeflow.photonics.modes.mode import VOLTS
from yeeflow.photonics.plain_ports import with_plain_ports
from yeeflow.photonics.ports.channels import Channel, channels_of, find_channels
from yeeflow.photonics.ports.site import invalid
from yeeflow.photonics.ports.wave import Wave
from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.grid import AXES, COMPONENTS
from yeeflow.schemas.wire import GaussianPulse, ModeSource, ProfileMonitor, Simulation

Mirrors = tuple[int, int, int]
MAX_PROFILE_VALUES = 5_000_000  # which keeps sim.json within its size limit
DIGITS = 6  # so that rounding in the mode solver seldom changes a spec's digest


def excite(layout: Layout, port: str, mode: str) -> Simulation:
    """1 W enters at the port, as the only source, and every port is monitored.

    Mirrors take the mode's parity. A port beside a mirror is driven together with its image.
    """
    channels = channels_of(layout)
    driven = find_channels(channels, f"{port}:{mode}", "ports")[0]
    return driving(layout, channels, driven, mirrors_for(driven, layout.simulation.symmetry))


def mirrors_for(channel: Channel, otherwise: Mirrors) -> Mirrors:
    x, y, z = (channel.wave.parities.get(a, otherwise[a]) for a in range(3))
    return x, y, z


def driving(
    layout: Layout, channels: list[Channel], driven: Channel, mirrors: Mirrors
) -> Simulation:
    """The driven mode is the only source."""
    sim = with_plain_ports(layout.simulation)
    ports = {channel.monitor: port_monitor(channel) for channel in channels if not channel.flips}
    replaced = {*ports, *(port.name for port in sim.ports or ())}
    kept = [monitor for monitor in sim.monitors if monitor.name not in replaced]
    return sim.model_copy(
        update={
            "symmetry": mirrors,
            "sources": _sources(driven.wave, pulse_of(layout)),
            "monitors": (*kept, *ports.values()),
        }
    )


def pulse_of(layout: Layout) -> GaussianPulse:
    low_hz, high_hz = layout.freqs_hz[0], layout.freqs_hz[-1]
    middle_hz = (low_hz + high_hz) / 2
    width_hz = max((high_hz - low_hz) / 2, 0.1 * middle_hz)
    return layout.pulse or GaussianPulse(freq0_hz=middle_hz, fwidth_hz=width_hz)


def port_monitor(channel: Channel) -> ProfileMonitor:
    """The tangential fields on the window of its port."""
    section = channel.wave.section
    plane, grid = section.plane, section.plane.grid
    spans = dict(zip(plane.across, section.window, strict=True))
    spans[plane.normal] = plane.node, plane.node + 1
    cells = tuple(range(axis.n)[slice(*spans[a])] for a, axis in enumerate(grid.axes))
    fields = tangential(plane.normal, COMPONENTS)
    return field_monitor(channel.monitor, grid, cells, fields, channel.freqs_hz)


def _sources(wave: Wave, pulse: GaussianPulse) -> tuple[ModeSource, ...]:
    """Profiles are real, so a complex one takes a second source a quarter period behind."""
    site, section = wave.site, wave.section
    (u, v), freqs_hz = section.plane.axes, _source_freqs_hz(wave, pulse)
    count = len(freqs_hz)
    indices, launched = zip(*map(wave.launch, freqs_hz), strict=True)
    fields = np.array(launched)
    # Profiles blend best when they are in phase, and no result depends on the source's phase.
    fields *= np.exp(-1j * np.angle(fields[:, 0] @ fields[count // 2, 0].conj()))[:, None, None]
    profiles: Complexes = np.zeros(
        (count, 2, 2, u.samples, v.samples), complex
    )  # [f, e or h, component]
    profiles[:, :, *section.inside] = VOLTS * np.reshape(fields, (count, 2, *section.shape))
    profiles = profiles[..., : u.n, : v.n].swapaxes(-1, -2).reshape(count, 2, 2, -1)
    profiles = profiles.round(DIGITS - math.ceil(math.log10(np.abs(profiles).max()))) + 0.0
    major = section.plane.across.index(wave.major_axis)
    names = [f"E{AXES[section.plane.across[n]]}" for n in (major, 1 - major)]
    common = {
        "axis": site.axis.name,
        "direction": "+" if site.side > 0 else "-",
        "position_um": site.axis.node_um(site.source_node),
        "n_eff": round(indices[count // 2], DIGITS),
        "nu": u.n,
        "nv": v.n,
    }
    if count > 1:
        common["freqs_hz"] = freqs_hz
        common["n_eff_by_freq"] = [round(index, DIGITS) for index in indices]
    parts = ((profiles.real, 0.0), (profiles.imag, -math.pi / 2))
    return tuple(
        ModeSource.model_validate(
            common
            | _profile_keys(part[:, :, [major, 1 - major]], names)
            | {"source_time": pulse.model_copy(update={"phase": pulse.phase + phase})}
        )
        for part, phase in parts
        if np.abs(part).max() > 1e-4 * np.abs(profiles).max()
    )


def _source_freqs_hz(wave: Wave, pulse: GaussianPulse) -> list[float]:
    first, last, cells = (
        wave.freqs_hz[0],
        wave.freqs_hz[-1],
        wave.section.plane.permittivity[0].size,
    )
    affordable = MAX_PROFILE_VALUES // (8 * cells)
    if affordable < 1:
        raise invalid(wave.site.port, f"has a plane of {cells} cells", "Coarsen the mesh.")
    if first == last or affordable == 1:
        return [(first + last) / 2]
    beyond_hz = min(1.5 * pulse.fwidth_hz, first / 3)
    freqs_hz = wave.source_freqs_hz(first - beyond_hz, last + beyond_hz)
    if len(freqs_hz) > affordable:
        freqs_hz = np.linspace(first, last, affordable)
    return [float(freq_hz) for freq_hz in freqs_hz]


def _profile_keys(profiles: Floats, names: list[str]) -> dict[str, Any]:
    """From [frequency, e or h, major or minor, sample]."""
    keys: dict[str, Any] = {"polarization": names[0]}
    has_minor = profiles[:, :, 1].any()
    if has_minor:
        keys["minor_polarization"] = names[1]
    for component, minor in enumerate(["", "_minor"][: 1 + has_minor]):
        for field, h in enumerate(["", "_h"]):
            values = profiles[:, field, component].tolist()
            keys[f"profile{h}{minor}"] = values[len(values) // 2]
            if len(values) > 1:
                keys[f"profiles{h}{minor}_by_freq"] = values
    return keys
