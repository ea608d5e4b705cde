"""A Scene as solids and media, before it has a domain or a mesh."""

import math
from dataclasses import dataclass, replace

import numpy as np

from yeeflow.photonics.materials.target import DEFAULT_TOLERANCE
from yeeflow.photonics.refinement import COARSEST_CELLS_PER_WAVELENGTH
from yeeflow.photonics.scene.building import Builder
from yeeflow.photonics.scene.model import Scene
from yeeflow.photonics.scene.palette import Palette
from yeeflow.photonics.scene.problems import refused
from yeeflow.photonics.scene.region import ENDLESS
from yeeflow.photonics.scene.size import check_monitors, check_objects
from yeeflow.photonics.scene.solids import Site, Solid
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.grid import AXES
from yeeflow.schemas.wire import Medium

CLEAR_CELLS = 3.6  # of a study's first rung


@dataclass(frozen=True)
class Draft:
    scene: Scene
    dimensions: int
    palette: Palette
    background: Medium
    solids: tuple[Solid, ...]
    sites: tuple[Site, ...]

    @classmethod
    def of(cls, scene: Scene) -> "Draft":
        check_objects(scene.objects, "objects")
        check_monitors(scene)
        bands = [scene.band, *(getattr(monitor, "band", None) or () for monitor in scene.monitors)]
        freqs_hz = [freq for band in bands for freq in band]
        palette = Palette(scene, (min(freqs_hz), max(freqs_hz)))
        filling = palette.medium(scene.background, "background")
        parts = Builder(palette, scene.dimensions).parts(scene.objects, "objects")
        solids = tuple(part for part in parts if isinstance(part, Solid))
        sites = tuple(part for part in parts if isinstance(part, Site))
        draft = cls(scene, scene.dimensions, palette, filling, solids, sites)
        tight = scene.numerics.material_tolerance < DEFAULT_TOLERANCE
        if tight and all(source.type != "plane_wave" for source in scene.sources):
            return draft.within(filling)
        steady = palette.constant(filling, "the background")  # poles everywhere are slow to step
        return draft.with_medium(filling, steady).within(steady)

    def within(self, filling: Medium) -> "Draft":
        """The format's own background has no loss or poles, so such a medium becomes a solid."""
        if filling.plain:
            return replace(self, background=filling)
        everywhere = Solid("box", np.array([ENDLESS] * 3), filling, "background", "background")
        background = Medium(permittivity=max(self.palette.index(filling).real, 1) ** 2)
        return replace(self, background=background, solids=(everywhere, *self.solids))

    @property
    def axes(self) -> range:
        """Those along which fields vary."""
        return range(self.dimensions)

    @property
    def wavelength_um(self) -> float:
        """The shortest in the background."""
        return self.palette.wavelength_um(self.background)

    @property
    def longest_wavelength_um(self) -> float:
        return C0 / UM / self.palette.band_hz[0] / math.sqrt(self.background.permittivity)

    @property
    def coarsest(self) -> float:
        return min(self.scene.numerics.cells_per_wavelength, COARSEST_CELLS_PER_WAVELENGTH)

    @property
    def gap_um(self) -> float:
        """Three cells or more on any mesh, and the same length on all of them."""
        return CLEAR_CELLS * self.wavelength_um / self.coarsest

    @property
    def bounds(self) -> Floats:
        """[solid, axis, low or high]."""
        return np.reshape([solid.bounds for solid in self.solids], (-1, 3, 2))

    def finite_ends_um(self, axis: int) -> list[float]:
        """The least and greatest place where a solid ends, if any does."""
        ends = self.bounds[:, axis].ravel()
        ends = ends[np.isfinite(ends)]
        return [float(ends.min()), float(ends.max())] if ends.size else []

    def boundary(self, axis: int) -> str:
        return str(getattr(self.scene.boundaries, AXES[axis])) if axis in self.axes else "periodic"

    def is_open(self, axis: int) -> bool:
        return self.boundary(axis) in ("open", "pml", "absorber")

    def mirror(self, axis: int) -> int:
        kind = getattr(self.scene.mirrors, AXES[axis]) if axis in self.axes else None
        return {None: 0, "electric": -1, "magnetic": 1}[kind]

    def varying(self, axis_name: str, path: str) -> int:
        if (axis := AXES.index(axis_name)) not in self.axes:
            problem = f"is along {axis_name}, but nothing varies along it in {self.dimensions}D"
            raise refused(
                "scene-invalid", path, problem, f"Use {' or '.join(AXES[: self.dimensions])}."
            )
        return axis

    def with_medium(self, old: Medium, new: Medium) -> "Draft":
        solids = (replace(s, medium=new) if s.medium == old else s for s in self.solids)
        background = new if self.background == old else self.background
        return replace(self, solids=tuple(solids), background=background)
