"""Reduces a planar 3D Scene to 2D: each stack of layers becomes the index of its slab mode."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import gdstk
import numpy as np

from yeeflow.photonics.materials import table_of
from yeeflow.photonics.scene.draft import Draft
from yeeflow.photonics.scene.palette import WEAK_LOSS_AIM
from yeeflow.photonics.scene.problems import refused
from yeeflow.photonics.scene.region import ENDLESS
from yeeflow.photonics.scene.slab_mode import lossy_slab_index
from yeeflow.photonics.scene.solids import Solid
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.issues import issue
from yeeflow.schemas.wire import Medium

FAR_UM = 1e4  # stands for endless in a polygon
PRECISION_UM = 1e-5
MAX_LEVELS = 12
TIGHTEST_AIM = 1e-5  # of a fit, which then keeps a k above 1e-8


@dataclass(frozen=True)
class _Level:
    """Solids that follow one another, with one medium and one range of z."""

    solids: list[Solid]

    @property
    def blanket(self) -> bool:
        return any(np.isinf(solid.bounds[:2]).all() for solid in self.solids)

    @property
    def z_um(self) -> list[float]:
        return list(self.solids[0].bounds[2].tolist())


def reduced(draft: Draft) -> Draft:
    _check(draft)
    runs = groupby(draft.solids, lambda solid: (solid.medium, *solid.bounds[2]))
    levels = [_Level(list(solids)) for _, solids in runs]
    drawn = [i for i, level in enumerate(levels) if not level.blanket]
    if not 0 < len(drawn) <= MAX_LEVELS:
        problem = f"needs 1 to {MAX_LEVELS} patterned layers, but the objects make {len(drawn)}"
        raise refused(
            "scene-invalid", "effective_index", problem, "List each layer's objects together."
        )
    # Paint each layer, then the places where two overlap, then three: the last stack is the whole.
    media = {i: _medium(draft, levels, (i,)) for i in drawn}
    solids = [
        replace(solid, medium=media[i], sidewall_rad=0.0).with_range(2, *ENDLESS)
        for i in drawn
        for solid in levels[i].solids
    ]
    bare = _medium(draft, levels, ())
    painted: list[set[int]] = []
    for members, polygons in _overlaps(levels, drawn):
        medium = _medium(draft, levels, members)
        if medium != media[members[-1]] or any(other < set(members) for other in painted):
            painted.append(set(members))
            blank = replace(levels[members[-1]].solids[0], medium=medium, sidewall_rad=0.0)
            solids += [_prism(blank, polygon) for polygon in polygons]
    fits = draft.palette.fitted
    used = {bare, *(solid.medium for solid in solids)} & fits.keys()
    if draft.finite_ends_um(2) and all(fits[each].path != "effective_index" for each in used):
        problem = f"finds no stack of layers that guides a {draft.scene.effective_index} slab mode"
        fix = "Thicken the core, leave out a wafer that lies close to it, or solve in 3D."
        raise refused("scene-invalid", "effective_index", problem, fix)
    message = (
        f"The device is reduced to 2D by the indices of its {draft.scene.effective_index} slab "
        "modes. A guide's n_eff may be off by 10% and no light leaves the plane; a "
        "study's error bar includes neither."
    )
    fix = "Remove effective_index for an answer that you will quote."
    draft.palette.issues.append(issue("scene-approximated", message, fix, path="effective_index"))
    return replace(draft, dimensions=2, solids=tuple(solids)).within(bare)


def _check(draft: Draft) -> None:
    scene = draft.scene
    if draft.dimensions != 3:
        raise refused(
            "scene-invalid", "effective_index", "needs a 3D Scene", "Set dimensions to 3."
        )
    for solid in draft.solids:
        lossy = draft.palette.index(solid.medium).imag > 1e-3 or solid.medium.pec
        if lossy or solid.medium.permittivity_xyz or not solid.is_straight_along(2):
            problem = "is not an upright, transparent and isotropic layer, as effective_index needs"
            raise refused("scene-invalid", solid.path, problem, "Remove it, or solve in 3D.")
    wanted = [
        (f"ports[{i}]", mode[:2]) for i, port in enumerate(scene.ports) for mode in port.modes
    ]
    wanted += [("objects", mode[:2]) for site in draft.sites * (not wanted) for mode in site.modes]
    wanted += [
        (f"sources[{i}]", "TM" if source.polarization in ("Ez", "Hx", "Hy", "s") else "TE")
        for i, source in enumerate(scene.sources)
        if source.type != "port"
    ]
    for path, family in wanted:
        if family != scene.effective_index:
            problem = f"has {family} light, but effective_index is {scene.effective_index}"
            raise refused(
                "scene-invalid", path, problem, "Make them agree: TE has E in the x-y plane."
            )


def _medium(draft: Draft, levels: list[_Level], members: tuple[int, ...]) -> Medium:
    """Only layers within half a wavelength of the pattern count, which leaves a wafer out."""
    palette = draft.palette
    shortest_um, longest_um = (C0 / UM / freq for freq in palette.band_hz[::-1])
    ends = [z for level in levels if not level.blanket for z in level.z_um if math.isfinite(z)]
    ends = ends or draft.finite_ends_um(2) or [0.0]
    low, high = min(ends) - longest_um / 2, max(ends) + longest_um / 2
    present = [level for i, level in enumerate(levels) if level.blanket or i in members]
    cuts = sorted({low, high, *(z for level in present for z in level.z_um if low < z < high)})

    def medium_at(z: float) -> Medium:
        holding = [level for level in present if level.z_um[0] <= z < level.z_um[1]]
        return holding[-1].solids[0].medium if holding else draft.background

    stack = [medium_at((start + stop) / 2) for start, stop in pairwise(cuts)]
    wavelengths_um = np.linspace(0.9999 * shortest_um, 1.0001 * longest_um, 17).tolist()
    found = [
        lossy_slab_index(
            [medium.permittivity_at(C0 / UM / wavelength) for medium in stack],
            np.diff(cuts).tolist(),
            wavelength,
            draft.scene.effective_index == "TM",
        )
        for wavelength in wavelengths_um
    ]
    cladding = max(stack[0], stack[-1], key=lambda medium: palette.index(medium).real)
    if not any(found):  # a core that is too thin to guide is no better than its cladding
        return min(medium_at((low + high) / 2), cladding, key=lambda each: palette.index(each).real)
    indices = np.array([index or palette.index(cladding) for index in found])
    name = (
        f"the slab mode of {' + '.join(levels[i].solids[0].name for i in members) or 'the stack'}"
    )
    table = table_of(wavelengths_um, indices.real, indices.imag, name)
    aim = max(WEAK_LOSS_AIM * indices.imag.max(), TIGHTEST_AIM) if indices.imag.any() else math.inf
    return palette.fit(name, "effective_index", table, aim)


def _overlaps(
    levels: list[_Level], drawn: list[int]
) -> Iterator[tuple[tuple[int, ...], Sequence[gdstk.Polygon]]]:
    """Each set of two or more layers that share some ground, the smaller sets first."""
    plans = {
        i: [p for solid in levels[i].solids for p in _plan(solid)] for i in drawn * (len(drawn) > 1)
    }
    shared: dict[tuple[int, ...], list[gdstk.Polygon]] = {(i,): plan for i, plan in plans.items()}
    while shared:
        shared = {
            (*members, i): both
            for members, polygons in shared.items()
            for i in drawn
            if i > members[-1] and (both := gdstk.boolean(polygons, plans[i], "and", PRECISION_UM))
        }
        yield from shared.items()


def _plan(solid: Solid) -> list[gdstk.Polygon]:
    if solid.kind != "cylinder":
        finite = replace(solid, bounds=solid.bounds.clip(-FAR_UM, FAR_UM))
        return [gdstk.Polygon(finite.plan().tolist())]
    x, y = solid.bounds[:2].mean(axis=1).tolist()
    inner_um = solid.inner_radius_um or None
    return [gdstk.ellipse((x, y), solid.radius_um, inner_um, *solid.angles_rad, tolerance=1e-4)]


def _prism(blank: Solid, polygon: gdstk.Polygon) -> Solid:
    prism = blank.with_range(2, *ENDLESS).with_outline(np.array(polygon.points))
    bounds = np.where(
        np.abs(prism.bounds) > 0.999 * FAR_UM, np.copysign(np.inf, prism.bounds), prism.bounds
    )
    if polygon.size == 4 and not prism.curved:
        return replace(prism, kind="box", bounds=bounds, outline=None)
    return replace(prism, bounds=bounds)
