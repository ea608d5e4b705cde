"""A medium given at the nodes of its own grid, and interpolated trilinearly."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.wire import Structure


@dataclass(frozen=True)
class GriddedMedium:
    nodes_um: Sequence[Floats]
    permittivity: Floats
    conductivity_s_per_m: Floats  # on the nodes too, or one number

    @classmethod
    def of(cls, structure: Structure) -> "GriddedMedium":
        medium, geometry = structure.medium, structure.geometry
        data = medium.permittivity_data
        assert data is not None
        if data.coords_um is None:
            assert geometry.type == "box"
            extents = zip(geometry.center_um, geometry.size_um, data.shape, strict=True)
            nodes = [np.linspace(c - size / 2, c + size / 2, n) for c, size, n in extents]
        else:
            nodes = [np.array(coords) for coords in data.coords_um]
        conductivity = np.array(medium.conductivity_s_per_m)
        if data.conductivity_s_per_m is not None:
            conductivity = np.reshape(data.conductivity_s_per_m, data.shape)
        return cls(nodes, np.reshape(data.values, data.shape), conductivity)

    def at(self, points_um: Floats) -> Floats:
        """Permittivity and conductivity (2, n) at points (3, n). End values extend outward."""
        ends = []
        for nodes, points in zip(self.nodes_um, points_um, strict=True):
            place = np.interp(points, nodes, np.arange(len(nodes)))
            below = np.minimum(place.astype(int), len(nodes) - 2)
            ends.append([(below, below + 1 - place), (below + 1, place - below)])
        conductivity = np.broadcast_to(self.conductivity_s_per_m, self.permittivity.shape)
        values = np.zeros((2, points_um.shape[1]))
        for (i, wi), (j, wj), (k, wk) in itertools.product(*ends):
            values += wi * wj * wk * np.array([self.permittivity[i, j, k], conductivity[i, j, k]])
        return values
