"""A Scene's mesh, with absorbing layers that suit what enters them."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from yeeflow.photonics.refinement import COARSEST_CELLS_PER_WAVELENGTH, FIRST_LEVEL, Refinement
from yeeflow.photonics.scene.draft import Draft
from yeeflow.photonics.scene.problems import refused
from yeeflow.photonics.scene.spacing import Needs, Spacing, closed_um, spacing_for
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import AXES, MIN_CELLS
from yeeflow.schemas.limits import INT32_MAX, MAX_GRADED_CELLS

PML_LAYERS = 12
STUDY_PML_CELLS = 2  # of the base mesh
ABSORBER_WAVELENGTHS = 2.0  # reflects about -40 dB
SLIVER, STUDY_SLIVER = 0.7, 0.5  # of a cell: a node on a nearer face would cost too many steps


@dataclass(frozen=True)
class Mesh:
    """In the Scene's coordinates. `interior` lies inside the layers, which `outer` includes."""

    nodes_um: dict[int, Floats]  # from 0, for the axes along which fields vary
    boundaries: list[str]
    layers: dict[str, int]
    interior: Floats
    outer: Floats

    @property
    def origin_um(self) -> Floats:
        return self.outer[:, 0]

    def written(self) -> dict[str, Any]:
        sizes = np.ptp(self.outer, axis=1).tolist()
        widths = np.concatenate([np.diff(nodes) for nodes in self.nodes_um.values()])
        coords = {AXES[axis]: nodes[:-1].tolist() for axis, nodes in self.nodes_um.items()}
        dl_um = float(widths.max()) if len(coords) == 3 else sizes[2]
        return {
            "size_um": sizes,
            "grid": {"type": "graded", "dl_um": dl_um, "coords": coords},
            "boundaries": dict(zip(AXES, self.boundaries, strict=True)),
            **{f"{kind}_num_layers": count for kind, count in self.layers.items()},
        }


def mesh_for(
    draft: Draft,
    needs: list[Needs],
    boundaries: list[str],
    interior: Floats,
    rung: Refinement | None,
    density: float,
) -> Mesh:
    parts = rung.level if rung else 1
    spacings = [_spacing(draft, axis, needs[axis], rung, density) for axis in draft.axes]
    cells = {}  # of each kind of absorbing layer, on the base mesh
    for kind in ("pml", "absorber"):
        if faced := [spacings[axis] for axis in draft.axes if boundaries[axis] == kind]:
            edge_um = min(min(spacing.edge_cells_um) for spacing in faced)
            cells[kind] = _layer_cells(draft, kind, edge_um, rung)
    nodes_um, inner, outer = {}, interior.copy(), interior.copy()
    for axis, spacing in enumerate(spacings):
        nodes = spacing.nodes_um(parts)
        for end, sign in enumerate((-1, 1)):
            if boundaries[axis] in cells and (end or not draft.mirror(axis)):
                cell_um = spacing.edge_cells_um[end]
                spare = rung.padding_cells(draft.wavelength_um / 4 / cell_um) if rung else 0
                steps = np.arange(1, (spare + cells[boundaries[axis]]) * parts + 1) / parts
                nodes = np.sort(np.append(nodes, interior[axis, end] + sign * cell_um * steps))
                inner[axis, end] += sign * cell_um * spare
        outer[axis] = nodes[[0, -1]]
        nodes_um[axis] = closed_um(nodes, boundaries[axis] in ("periodic", "bloch"))
    counts = [len(nodes) - 1 for nodes in nodes_um.values()]
    if math.prod(counts) > INT32_MAX / 2:
        problem = f"would give the mesh {' × '.join(map(str, counts))} cells, over 2³⁰ in all"
        fix = "Check the units, lower it, shrink the domain, or use mirrors or a 2D Scene."
        raise refused("spec-too-large", "numerics.cells_per_wavelength", problem, fix)
    return Mesh(nodes_um, boundaries, {kind: n * parts for kind, n in cells.items()}, inner, outer)


def boundaries_of(draft: Draft, interior: Floats, bloch_per_um: Floats) -> list[str]:
    kinds = []
    for axis in range(3):
        kind, mirror = draft.boundary(axis), draft.mirror(axis)
        if bloch_per_um[axis] and (kind != "periodic" or mirror):
            problem = f"has a part along {AXES[axis]}, which must then be periodic, with no mirror"
            raise refused("scene-invalid", "bloch_vector", problem)
        if kind == "open":
            kind = "absorber" if _upsets_pml(draft, axis, interior) else "pml"
        elif kind == "periodic" and mirror:  # the seam is then a mirror of the same kind
            kind = "pmc" if mirror > 0 else "pec"
        kinds.append("bloch" if bloch_per_um[axis] else kind)
    return kinds


def _upsets_pml(draft: Draft, axis: int, interior: Floats) -> bool:
    """Whether a lattice or a metal's surface enters the layers. Either can carry a wave whose
    phase runs backward, which a PML amplifies.
    """
    others = [a for a in draft.axes if a != axis]
    low, high = interior[axis]
    for solid in draft.solids:
        start, stop = solid.bounds[axis]
        if stop >= high or (start <= low and not draft.mirror(axis)):
            ends = solid.bounds[others]
            surface = ((interior[others, :1] < ends) & (ends < interior[others, 1:])).any()
            lattice = solid.lattice_um and math.isfinite(stop - start)
            if lattice or (surface and draft.palette.is_ever_metal(solid.medium)):
                return True
    return False


def _spacing(
    draft: Draft, axis: int, needs: Needs, rung: Refinement | None, density: float
) -> Spacing:
    per_scale = draft.scene.numerics.cells_per_wavelength
    if rung:
        per_scale = density * COARSEST_CELLS_PER_WAVELENGTH / FIRST_LEVEL
    length_um = needs.high_um - needs.low_um
    # The format's bound on grading keeps every cell within ten times the finest.
    widest_um = min(draft.wavelength_um, 10 * needs.stretches[:, 2].min()) / per_scale
    if length_um * (rung.level if rung else 1) > widest_um * MAX_GRADED_CELLS / 10:
        problem = f"is {length_um:.4g} µm long, over {MAX_GRADED_CELLS // 10:,} of its cells"
        fix = "Check the units of the band and of the sizes, and look for a very thin object."
        raise refused("spec-too-large", f"domain.{AXES[axis]}", problem, fix)
    return spacing_for(needs, per_scale, *((STUDY_SLIVER, 1) if rung else (SLIVER, MIN_CELLS)))


def _layer_cells(draft: Draft, kind: str, edge_um: float, rung: Refinement | None) -> int:
    cells = STUDY_PML_CELLS if rung else PML_LAYERS
    if kind == "absorber":
        cells = max(cells, math.ceil(ABSORBER_WAVELENGTHS * draft.longest_wavelength_um / edge_um))
    return rung.layer_cells(kind, cells) if rung else draft.scene.numerics.layers or cells
