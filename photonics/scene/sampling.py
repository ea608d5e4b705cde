"""Which solid holds each of some points, before there is a mesh."""

from collections.abc import Sequence

import numpy as np

from yeeflow.photonics.scene.solids import Solid, structures_of
from yeeflow.raster.rasterise import structure_at
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.wire import Medium, Simulation, Structure


def solids_at(solids: Sequence[Solid], points_um: Floats) -> list[Solid | None]:
    """For points [n, 3]: the last solid that holds each, or None in the background."""
    limits = np.array([points_um.min(axis=0) - 1, points_um.max(axis=0) + 1]).T
    near = structures_of(solids, limits)
    sim = Simulation.model_construct(  # type: ignore[call-arg]
        structures=tuple(Structure.model_validate(written) for _, written in near)
    )
    return [near[i][0] if i >= 0 else None for i in structure_at(sim, *points_um.T).tolist()]


def media_at(solids: Sequence[Solid], background: Medium, points_um: Floats) -> list[Medium]:
    return [solid.medium if solid else background for solid in solids_at(solids, points_um)]
