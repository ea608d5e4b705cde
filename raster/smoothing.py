"""The medium that each sample in a cut voxel gets, by the Simulation's smoothing method."""

from dataclasses import dataclass

import numpy as np

from yeeflow.raster.contents import NEGLIGIBLE, Contents, CutVoxels
from yeeflow.raster.materials import Materials
from yeeflow.raster.mixing import Blend, Branches, contour_path
from yeeflow.raster.shapes.shape import Boxes
from yeeflow.schemas.arrays import Bools, Floats, Ints

THIN = 1e-3  # the thickness, in voxels, that stands for a face or an edge


@dataclass(frozen=True)
class Smoothed:
    values: Floats  # laid out as `Materials.columns`
    branches: Branches
    blend: Blend
    normal: Floats
    tilted: Bools  # smoothed across an oblique interface


@dataclass(frozen=True)
class Samples:
    """E samples in cut voxels."""

    cut: CutVoxels
    materials: Materials
    component: Ints
    points: Floats
    voxels: Boxes

    def staircased(self) -> Floats:
        return self.materials.values(
            self.cut.structure_at(self.points), self.component, self.points
        )

    def smoothed(self, method: str) -> Smoothed:
        contents, blend = self._blend(self.voxels)
        across = contents.normal[self.component, self.component, np.arange(blend.count)]
        # Mixing a metal gives resonances that are not there, unless all its faces lie one way.
        slanted = contents.oblique | ((across > NEGLIGIBLE) & (across < 1 - NEGLIGIBLE))
        metal = blend.any(self.materials.metal[contents.parts.structure])
        smooth = blend.any(blend.share > 0) & ~(metal & slanted)
        own: Floats = np.ones((len(blend.values), blend.count))
        if method == "contour_diag" or self.materials.has_pec or not smooth.all():
            own = self.staircased()
            smooth &= np.isfinite(own[0])
        tilted = smooth & contents.oblique
        # A conductor in series has no inverse permittivity at DC, so it could hold no couplings.
        lumped = tilted & method.endswith("_full") & ~blend.any(blend.values[2:] > 0)
        values, branches = blend.kottke(across * smooth * (method != "volume"), lumped)
        if method == "contour_diag":
            plain = tilted & ~blend.any(blend.values[1:] > 0)
            values[0] = np.where(plain, self._contour_path(own[0], across, values[0]), values[0])
        return Smoothed(np.where(smooth, values, own), branches, blend, contents.normal, tilted)

    def _blend(self, voxels: Boxes) -> tuple[Contents, Blend]:
        contents = self.cut.contents(voxels, self.points, self.component, self.materials.tone)
        voxel, side, structure = contents.parts
        points = self.points.take(voxel, axis=1) + self.cut.shift(side)
        values = self.materials.values(structure, self.component[voxel], points)
        return contents, Blend.of(contents, values)

    def _contour_path(self, own: Floats, across: Floats, otherwise: Floats) -> Floats:
        along = np.arange(3)[:, None] == self.component
        half = THIN * self.voxels.size / 2
        thin = Boxes(self.points - half, self.points + half)
        # A one-cell axis stands for an endless one, so nothing is thin across it.
        varies = np.array([[line.axis.n > 1] for line in self.cut.lines])
        face, edge = (
            self._blend(Boxes(*np.where(shrink & varies, thin, self.voxels)))[1]
            for shrink in (along, ~along)
        )
        face_mean, edge_inverse = face.mean(face.values[0]), edge.mean(1 / edge.values[0])
        sound = np.isfinite(own) & (face_mean > 0) & (edge_inverse > 0)
        eps = otherwise.copy()
        eps[sound] = contour_path(*(q[sound] for q in (own, face_mean, edge_inverse, across)))
        return eps
