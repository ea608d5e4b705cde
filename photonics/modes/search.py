"""Finds and labels the modes that a ModeQuery asks for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from yeeflow.photonics.layout import Layout
from yeeflow.photonics.modes.bends import bent
from yeeflow.photonics.modes.cutoff import cutoff_index, is_guided
from yeeflow.photonics.modes.eigen import highest_modes, lost
from yeeflow.photonics.modes.labels import (
    labelled,
    missing,
    modes_down_to,
    named_modes,
    parity_classes,
)
from yeeflow.photonics.modes.mode import Mode
from yeeflow.photonics.modes.plane import Plane
from yeeflow.photonics.modes.query import ModeQuery, first_guide
from yeeflow.photonics.modes.section import Section
from yeeflow.photonics.modes.windows import check_size, widened, window_of, without_substrate
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.grid import AXES, Grid, sorted_axes
from yeeflow.schemas.issues import YeeflowError


@dataclass(frozen=True)
class Found:
    mode: Mode
    guided: bool
    label: str | None  # such as TE0; None if it is not guided, or was sought by its n_eff


def section_for(layout: Layout, query: ModeQuery) -> Section:
    """At the first port, by default, the window ends where other structures begin."""
    port = first_guide(layout) if query.position_um is None else None
    query, sim = query.settled(layout), layout.simulation
    assert query.axis and query.position_um is not None and query.wavelength_um
    normal, grid = AXES.index(query.axis), Grid.of(sim)
    check_size(grid.num_cells // grid.axes[normal].n)
    node = grid.axes[normal].snap(query.position_um - layout.origin_um[normal])
    plane = Plane.of(sim, normal, node, C0 / (query.wavelength_um * UM))
    if query.center_um is None or query.size_um is None:
        window = plane.whole
        if port and port.axis == normal:
            # The image of a port beyond a mirror has the same modes.
            places = zip(sorted_axes(normal), port.center_um, strict=True)
            centre_um = tuple(abs(x) if sim.symmetry[a] else x for a, x in places)
            window = widened(plane, window_of(plane, centre_um, port.size_um), math.inf)
        return Section(plane, without_substrate(plane, window))
    origins_um = [layout.origin_um[a] for a in sorted_axes(normal)]
    centre_um = tuple(c - origin for c, origin in zip(query.center_um, origins_um, strict=True))
    return Section(plane, window_of(plane, centre_um, query.size_um))


def thickness_axis(layout: Layout, normal: int) -> int | None:
    return next((port.thickness_axis for port in layout.ports if port.axis == normal), None)


def find_modes(layout: Layout, query: ModeQuery, count: int) -> list[Found]:
    """Those of the spec's own parity, by falling n_eff. Their labels count in the whole guide."""
    section = section_for(layout, query)
    plane, near = section.plane, query.near_n_eff
    own = highest_modes(section, plane.freq_hz, count, near)
    if not own or not (near or any(map(is_guided, own))):
        raise unguided(section)
    labels = {} if near else _labels(section, own, thickness_axis(layout, plane.normal))
    found = [Found(mode, is_guided(mode), labels.get(id(mode))) for mode in own]
    if not query.bend_radius_um:
        return found
    found = [each for each in found if each.guided or near]
    curved = curved_modes([each.mode for each in found], query)
    pairs = zip(curved, found, strict=True)
    found = [Found(mode, each.guided, each.label) for mode, each in pairs if mode]
    if not found:
        raise lost(own[0])
    return sorted(found, key=lambda each: -each.mode.n_eff.real)


def named_mode(layout: Layout, query: ModeQuery, label: str) -> Mode:
    """Of whichever parity it has."""
    section = section_for(layout, query)
    plane = section.plane
    named = named_modes(section, plane.freq_hz, [label], thickness_axis(layout, plane.normal))
    if label not in named:
        raise missing("The cross-section", label, named, plane.freq_hz)
    if mode := curved_modes([named[label]], query)[0]:
        return mode
    raise lost(named[label])


def _labels(section: Section, own: list[Mode], thickness: int | None) -> dict[int, str]:
    """By the id of each guided mode. Modes of the other parities count too."""
    plane, lowest = section.plane, min(mode.n_eff.real for mode in own if is_guided(mode))
    modes = list(own)
    for other in parity_classes(section):
        if other.plane.grid != plane.grid:
            modes += modes_down_to(other, plane.freq_hz, lowest)
    return {id(mode): label for label, mode in labelled(modes, thickness).items()}


def curved_modes(modes: list[Mode], query: ModeQuery) -> Sequence[Mode | None]:
    if not query.bend_radius_um:
        return modes
    across = modes[0].section.plane.across
    radial = AXES.index(query.bend_axis) if query.bend_axis else min(across)
    return bent(modes, radial, query.bend_radius_um)


def unguided(section: Section) -> YeeflowError:
    plane = section.plane
    cutoff = cutoff_index(section, plane.freq_hz, plane.across[0])
    message = (
        f"The plane guides no mode at {C0 / plane.freq_hz / UM:.4g} µm: none has an n_eff above "
        f"{cutoff:.4g}, the index at the edge of its window."
    )
    fix = "Put the plane across the guide, with cladding all round it. A mirror keeps one parity."
    return YeeflowError("no-guided-mode", message, fix)
