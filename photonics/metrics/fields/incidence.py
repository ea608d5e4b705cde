"""The plane wave that lights a scene, as the grid carries it."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from yeeflow.photonics.metrics.base import unsupported
from yeeflow.photonics.metrics.fields.sampled_media import SampledMedia, vacuum_k_per_um
from yeeflow.schemas.constants import ETA0, UM
from yeeflow.schemas.grid import AXES, Axis, Grid, cyclic_axes
from yeeflow.schemas.wire import PlaneWave, Simulation, TfsfBox


def seen_k_per_um(axis: Axis, k_per_um: float) -> float:
    """A wave number along an axis as its differences see it."""
    cell_um = axis.length_um / axis.n
    return 2 * math.sin(k_per_um * cell_um / 2) / cell_um


@dataclass(frozen=True)
class Incidence:
    """Sources that share a plane and a waveform add up to one wave, such as a circular one."""

    source: PlaneWave | TfsfBox
    grid: Grid
    normal: int
    side: int
    node: int
    position_um: float  # where its phase is that of the waveform
    permittivity: float
    amplitudes: dict[str, complex]  # by polarisation, in V/m

    @classmethod
    def of(cls, sim: Simulation, grid: Grid) -> "Incidence":
        first, amplitudes = sim.sources[0], dict[str, complex]()
        fix = "Light the scene with one plane_wave or tfsf_box."
        if not isinstance(first, PlaneWave | TfsfBox) or not first.amplitude:
            raise unsupported("sources[0] launches no plane wave.", fix, "sources[0]")
        free = {"polarization": True, "amplitude": True, "source_time": {"phase"}}
        for index, source in enumerate(sim.sources):
            if source.model_dump(exclude=free) != first.model_dump(exclude=free):  # type: ignore[arg-type]
                message = f"sources[{index}] is not part of the same wave as sources[0]."
                raise unsupported(message, fix, f"sources[{index}]")
            turn = cmath.exp(-1j * (source.source_time.phase - first.source_time.phase))
            name = source.polarization
            amplitudes[name] = amplitudes.get(name, 0) + source.amplitude * turn
        normal, side = AXES.index(first.axis), 1 if first.direction == "+" else -1
        if isinstance(first, PlaneWave):
            point_um = [first.position_um if a == normal else 0.0 for a in range(3)]
        else:
            point_um = list(first.center_um)
            point_um[normal] -= side * first.size_um[normal] / 2
        cell = [axis.snap(x) for axis, x in zip(grid.axes, point_um, strict=True)]
        media = SampledMedia(sim, grid, tuple(range(i, i + 1) for i in cell))
        eps = media.permittivity(first.source_time.freq0_hz)[cyclic_axes(normal)[0]].real.item()
        exact = sim.placement == "exact" and isinstance(first, PlaneWave)
        position_um = point_um[normal] if exact else grid.axes[normal].node_um(cell[normal])
        return cls(first, grid, normal, side, cell[normal], position_um, eps, amplitudes)

    @property
    def tilt_per_um(self) -> tuple[float, float]:
        """Its wave vector along the cyclic axes."""
        u, v = (self.grid.axes[a] for a in cyclic_axes(self.normal))
        return seen_k_per_um(u, u.bloch_k_per_um), seen_k_per_um(v, v.bloch_k_per_um)

    @property
    def area_um2(self) -> float:
        return math.prod(self.grid.axes[a].length_um for a in cyclic_axes(self.normal))

    def cosine(self, freq_hz: float) -> float:
        """Of the angle of incidence."""
        k = vacuum_k_per_um(self.grid, freq_hz) * math.sqrt(self.permittivity)
        if (sine := math.hypot(*self.tilt_per_um) / k) >= 1:
            message = f"At {freq_hz:.6g} Hz, bloch_k_per_um is too large for a wave to come in."
            raise unsupported(message, 'Drop that frequency, or set "angle": "fixed".', "metric")
        return math.sqrt(1 - sine**2)

    def s_and_p(self) -> tuple[complex, complex]:
        """E along normal × t, and E in the plane of the tilt t, signed like its part along t."""
        u, v = (self.amplitudes.get(f"E{AXES[a]}", 0) for a in cyclic_axes(self.normal))
        along_u, along_v = self.tilt_per_um
        if abs(along_v) > abs(along_u) * (1 + 1e-9):
            return -u * np.sign(along_v), v * np.sign(along_v)
        return v * (np.sign(along_u) or 1), u * (np.sign(along_u) or 1)

    def intensity_w_per_um2(self, freq_hz: float) -> float:
        """What a flux plane reads of it, per area of that plane."""
        index, cosine = math.sqrt(self.permittivity), self.cosine(freq_hz)
        cell_um = self.grid.axes[self.normal].widths_um[self.node - (self.side > 0)]
        sine = vacuum_k_per_um(self.grid, freq_hz) * index * cosine * cell_um / 2
        strength = sum(abs(amplitude) ** 2 for amplitude in self.amplitudes.values())
        return float(index * strength * cosine * math.sqrt(max(1 - sine**2, 0)) * UM**2 / 2 / ETA0)
