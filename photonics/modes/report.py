"""Solves the modes of a spec's cross-section, and describes them."""

import hashlib
import io
from pathlib import Path

import numpy as np

from yeeflow.photonics.layout import Layout
from yeeflow.photonics.modes.answer import ModesAnswer, ModeSummary
from yeeflow.photonics.modes.mode import STRONG_TAIL, Mode
from yeeflow.photonics.modes.query import ModeQuery
from yeeflow.photonics.modes.search import Found, find_modes, thickness_axis
from yeeflow.raster.rasterise import structure_at
from yeeflow.results.room import writing_to
from yeeflow.results.user_folder import cache_entry, publish_bytes
from yeeflow.schemas.grid import AXES
from yeeflow.schemas.issues import issue


def report_modes(layout: Layout, query: ModeQuery, count: int, save_fields: bool) -> ModesAnswer:
    query = query.model_copy(update={"wavelength_um": query.settled(layout).wavelength_um})
    layout = query.refitted(layout, closely=True)
    found = find_modes(layout, query, count)
    section = found[0].mode.section
    plane, origin_um = section.plane, layout.origin_um
    thickness = thickness_axis(layout, plane.normal)
    cramped = [
        f"Mode {index} has {each.mode.tail:.0%} of its peak field at the edge of the window, "
        "which shifts its n_eff."
        for index, each in enumerate(found)
        if each.guided and each.mode.tail > STRONG_TAIL
    ]
    fix = "Enlarge the window or the domain."
    position_um = plane.grid.axes[plane.normal].node_um(plane.node) + origin_um[plane.normal]
    return ModesAnswer(
        modes=[_summary(index, each, thickness) for index, each in enumerate(found)],
        axis=AXES[plane.normal],
        position_um=round(position_um, 9) + 0.0,
        wavelength_um=query.wavelength_um or 0.0,
        window_um={
            line.axis.name: (line.axis.node_um(start) + shift, line.axis.node_um(stop) + shift)
            for a, line in sorted(zip(plane.across, section.lines, strict=True))
            for (start, stop), shift in [(line.span, origin_um[a])]
            if line.axis.n > 1
        },
        bend_radius_um=query.bend_radius_um,
        issues=[*layout.issues, *(issue("port-window-narrow", text, fix) for text in cramped)],
        files=[str(_saved([each.mode for each in found], layout))] if save_fields else [],
        interpretation=_interpretation(layout, found),
    )


def _summary(index: int, found: Found, thickness: int | None) -> ModeSummary:
    mode = found.mode
    power = np.abs(mode.e * mode.h).reshape(2, -1).sum(axis=0)
    areas_um2 = np.abs(mode.section.areas_um2).reshape(2, -1).mean(axis=0)
    area_um2 = mode.section.images * (power @ areas_um2) ** 2 / (power**2 @ areas_um2)
    return ModeSummary(
        index=index,
        label=found.label,
        n_eff=mode.n_eff.real,
        k_eff=round(mode.n_eff.imag, 13) + 0.0,
        group_index=mode.group_index,
        loss_db_per_cm=round(mode.loss_db_per_cm, 7) + 0.0,
        te_fraction=mode.te_fraction(thickness),
        major=f"E{AXES[mode.major_axis]}",
        effective_area_um2=area_um2 if min(mode.section.shape) > 1 else None,
        guided=found.guided,
    )


def _interpretation(layout: Layout, found: list[Found]) -> str:
    lines = found[0].mode.section.lines
    words = [
        "These are the modes of this one mesh, with no error bar: run_convergence with the metric "
        '{"kind": "mode"} gives that.'
    ]
    if not all(each.guided for each in found):
        words.append("A mode that is not guided belongs to the window's walls, not to the device.")
    if mirrored := [line.axis.name for line in lines if line.mirror]:
        words.append(
            f"Only modes with the parity of the {' and '.join(mirrored)} mirror are listed."
        )
    if found[0].mode.section.bend:
        words.append("Modes that the bend does not hold are left out.")
    if not layout.simulation.subpixel:
        words.append("The spec has subpixel off, so its shapes are staircased.")
    return " ".join(words)


def _saved(modes: list[Mode], layout: Layout) -> Path:
    """Each component as [mode, first axis, second axis], with its own coordinates in µm.

    `structure` is the index of the one that lies at each of its places, or -1.
    """
    origin_um, plane = layout.origin_um, modes[0].section.plane
    across, every = modes[0].section.plane.across, [mode.fields() for mode in modes]
    arrays = {"format_version": np.array(1), "n_eff": np.array([mode.n_eff for mode in modes])}
    for name, (_, *places_um) in every[0].items():
        values = np.array([fields[name][0] for fields in every], np.complex64)
        arrays[name] = values if across[0] < across[1] else values.swapaxes(1, 2)
        for a, along_um in zip(across, places_um, strict=True):
            arrays[f"{name}_{AXES[a]}_um"] = along_um + origin_um[a]
    places = [np.array([axis.node_um(plane.node)]) for axis in plane.grid.axes]
    for a, along_um in zip(across, every[0]["Ex"][1:], strict=True):
        places[a] = np.linspace(along_um[0], along_um[-1], min(8 * len(along_um) - 7, 500))
        arrays[f"structure_{AXES[a]}_um"] = places[a] + origin_um[a]
    arrays["structure"] = structure_at(layout.simulation, *np.ix_(*places)).squeeze(plane.normal)
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    path = cache_entry("modes", hashlib.sha256(buffer.getvalue()).hexdigest()[:16], ".npz")
    with writing_to(path.parent):
        publish_bytes(path, buffer.getvalue())
    return path
