"""What may spoil a port's waves, and the mirrors that would save work."""

from collections.abc import Iterator

import numpy as np

from yeeflow.photonics.modes.mode import STRONG_TAIL
from yeeflow.photonics.modes.plane import Plane
from yeeflow.photonics.ports.channels import Channel, reflection
from yeeflow.photonics.ports.network import Network
from yeeflow.photonics.ports.site import centre_um
from yeeflow.photonics.ports.symmetry import keeps_structures
from yeeflow.schemas.grid import AXES
from yeeflow.schemas.issues import Issue, issue

IN_LAYERS = 0.005  # of the mode's power, of which the layers take about as much in a short guide
CHANGE = 0.01  # of the permittivity that the mode sees, between the source and the monitor


def port_issues(network: Network) -> list[Issue]:
    homes = [channel for channel in network.channels if not channel.flips]
    by_port = {channel.port.name: channel for channel in homes}
    return [
        *(_narrow(channel) for channel in homes if channel.wave.tail > STRONG_TAIL),
        *(_absorbed(channel) for channel in homes if _in_layers(channel) > IN_LAYERS),
        *(_bent(channel) for channel in by_port.values() if _change(channel) > CHANGE),
        *_mirrors(network),
    ]


def _narrow(channel: Channel) -> Issue:
    tail = channel.wave.tail
    message = (
        f"{channel.name} still has {tail:.0%} of its peak field at the edge of its window, "
        f"so its powers may be off by about {tail**2:.1%}."
    )
    return issue("port-window-narrow", message, path="ports")


def _absorbed(channel: Channel) -> Issue:
    message = (
        f"{_in_layers(channel):.1%} of the power of {channel.name} travels inside the absorbing "
        "layers, so a guide seems lossy."
    )
    return issue("port-window-narrow", message, "Enlarge the domain round the guide.", path="ports")


def _in_layers(channel: Channel) -> float:
    section = channel.wave.section
    e, h = channel.wave.launch(section.plane.freq_hz)[1]
    power = (np.abs(e * h) * channel.wave.areas_um2).reshape(section.shape).sum(axis=0)
    inside = [
        (cells >= line.axis.interior[0]) & (cells < line.axis.interior[1] + (not line.axis.layers))
        for line in section.lines
        for cells in [np.arange(*line.span)]
    ]
    return float(1 - power[np.ix_(*inside)].sum() / power.sum())


def _bent(channel: Channel) -> Issue:
    message = f"The cross-section changes within two cells of port {channel.port.name!r}."
    return issue("port-not-straight", message, path="ports")


def _change(channel: Channel) -> float:
    site, section = channel.wave.site, channel.wave.section
    plane = site.plane
    behind = Plane.of(channel.sim, plane.normal, site.source_node, plane.freq_hz)
    here, there = (each.permittivity[section.inside][:2].ravel() for each in (plane, behind))
    weights = np.abs(channel.wave.launch(plane.freq_hz)[1].e) ** 2 * channel.wave.areas_um2
    return float(weights @ np.abs(here - there) / (weights @ np.abs(here)))


def _mirrors(network: Network) -> Iterator[Issue]:
    sim, first = network.layout.simulation, network.drives[0].channel
    plane, centre = first.wave.section.plane, centre_um(first.port)
    for a, axis in zip(plane.across, plane.axes, strict=True):
        fibre, matrix = first.port.fibre, reflection((a,))
        leans = fibre and fibre.angle_rad and fibre.tilt_axis == a
        if axis.mirror or axis.wraps or leans:
            continue
        if keeps_structures(sim, matrix, 2 * centre[a] * np.eye(3)[a]):
            parity, place = first.wave.sign_under(matrix), centre[a] + network.layout.origin_um[a]
            kind = "magnetic" if parity > 0 else "electric"
            message = (
                f"The device is symmetric about {AXES[a]} = {round(place, 6) + 0:g} µm, "
                f"where {first.name} has the parity of the {kind} mirror."
            )
            fix = (
                f'With that plane at {AXES[a]} = 0, add "mirrors": {{"{AXES[a]}": "{kind}"}}.'
                if network.layout.scene is not None
                else f"Keep the half above that plane, and set symmetry[{a}] to {parity}."
            )
            detail = {"axis": AXES[a], "position_um": place, "parity": parity}
            yield issue("mirror-available", message, fix, detail=detail)
