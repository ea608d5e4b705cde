"""A fibre's mode as a tilted Gaussian beam: a sum of plane waves, so it holds at any waist."""

import cmath
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from yeeflow.photonics.layout import Fibre
from yeeflow.photonics.modes.section import OFFSETS, Section
from yeeflow.photonics.modes.windows import widened
from yeeflow.photonics.ports.site import Site, centre_um, invalid
from yeeflow.photonics.ports.wave import MAX_PROFILES, Fields, Wave
from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.constants import C0, UM

REACH = 7.0  # wave numbers times the waist: the spectrum is 5e-6 of its peak there
GRAZING = 0.05  # plane waves with a smaller cosine to the normal are left out


@dataclass(frozen=True)
class FibreWave(Wave):
    """Vectors are (u, v, normal). The incoming beam is the outgoing one reversed in time."""

    fibre: Fibre
    index: float

    @property
    def major_axis(self) -> int:
        tilt, across = self.fibre.tilt_axis, self.section.plane.across
        return tilt if self.fibre.polarization == "p" else sum(across) - tilt

    @cached_property
    def tail(self) -> float:
        e = self._outgoing(self.section.plane.freq_hz, self.site.port.position_um, 0).e
        return self.section.tail_of(e)

    def source_freqs_hz(self, low_hz: float, high_hz: float) -> Floats:
        across_um = self.fibre.waist_um * abs(math.sin(self.fibre.angle_rad))
        turn_rad = (self._k_per_um(high_hz) - self._k_per_um(low_hz)) * across_um
        return np.linspace(low_hz, high_hz, min(5 + math.ceil(turn_rad / 0.15), MAX_PROFILES))

    def pair(self, freq_hz: float, node: int) -> tuple[Fields, Fields]:
        axis = self.site.axis
        e, h = self._outgoing(freq_hz, axis.node_um(node), axis.widths_um[node] / 2)
        return Fields(e.conj(), -h.conj()), Fields(e, h)

    def launch(self, freq_hz: float) -> tuple[float, Fields]:
        site = self.site
        cell_um = site.axis.widths_um[site.source_node - (site.side > 0)]
        e, h = self._outgoing(
            freq_hz, site.axis.node_um(site.source_node), -site.side * cell_um / 2
        )
        # The source turns its H by the phase that a wave of its n_eff has over half a cell.
        upstream = cmath.exp(-1j * math.asin(self._k_per_um(freq_hz) * cell_um / 2))
        return self.index, Fields(e.conj(), -site.side * h.conj() / (self.index * upstream))

    def sign_under(self, matrix: Floats) -> int:
        return int(matrix[:, self.major_axis].sum())

    def _k_per_um(self, freq_hz: float) -> float:
        return self.index * math.tau * self.grid_freq_hz(freq_hz) / C0 * UM

    @property
    def _along(self) -> Floats:
        """The way that the outgoing beam travels."""
        lean = [a == self.fibre.tilt_axis for a in self.section.plane.across]
        angle_rad = self.fibre.angle_rad
        return np.append(np.multiply(lean, np.sin(angle_rad)), -self.site.side * np.cos(angle_rad))

    def _plane_waves(self, k_per_um: float) -> tuple[Floats, Floats, Floats, Floats]:
        """Their ku and kv, and as [ku, kv, component] their directions and E at the waist."""
        along = self._along
        pointing = np.array([*(a == self.major_axis for a in self.section.plane.across), 0.0])
        pointing -= along * (along @ pointing)
        ku, kv = (self._wave_numbers(n, k_per_um * along[n], k_per_um) for n in range(2))
        sines = np.stack(np.meshgrid(ku, kv, indexing="ij"), -1) / k_per_um
        cosines = np.sqrt(np.maximum(1 - (sines**2).sum(-1), GRAZING**2))
        directions = np.dstack([sines, -self.site.side * cosines])
        forward = directions @ along
        weights = np.exp(-((k_per_um * self.fibre.waist_um) ** 2) * (1 - forward**2) / 4)
        weights *= np.maximum(forward, 0) / cosines * (cosines > GRAZING)
        e = pointing - directions * (directions @ pointing)[..., None]
        return ku, kv, directions, e * weights[..., None]

    def _outgoing(self, freq_hz: float, plane_um: float, h_above_um: float) -> Fields:
        """Scaled to 1 W in the window."""
        site, section, k_per_um = self.site, self.section, self._k_per_um(freq_hz)
        waist_um = np.array(centre_um(site.port), float)[[*section.plane.across, site.port.axis]]
        waist_um -= self.fibre.focus_um * self._along
        ku, kv, directions, e = self._plane_waves(k_per_um)
        h = self.index * np.cross(directions, e)
        cell_um = site.axis.widths_um[site.plane.node]
        kw = 2 / cell_um * np.arcsin(k_per_um * directions[..., 2] * cell_um / 2)

        def summed(spectrum: Floats, component: int, place_um: float) -> Complexes:
            u, v = (
                np.exp(1j * np.outer(line.positions_um(offset) - centre, k))
                for line, offset, centre, k in zip(
                    section.lines, OFFSETS[component], waist_um[:2], (ku, kv), strict=True
                )
            )
            return np.ravel(u @ (spectrum * np.exp(1j * kw * (place_um - waist_um[2]))) @ v.T)

        electric = np.concatenate([summed(e[..., n], n, plane_um) for n in range(2)])
        magnetic = np.concatenate(
            [summed((-1) ** n * h[..., 1 - n], n, plane_um + h_above_um) for n in range(2)]
        )
        scale = abs((self.areas_um2 @ (electric * magnetic.conj())).real) ** -0.5
        return Fields(scale * electric, scale * magnetic)

    def _wave_numbers(self, along: int, middle: float, k_per_um: float) -> Floats:
        """So close that the sum's repeats lie outside the window."""
        line, fibre = self.section.lines[along], self.fibre
        if line.axis.n == 1:
            return np.zeros(1)
        reach = min(REACH / fibre.waist_um, 2 * k_per_um)
        spread_um = fibre.waist_um + 2 * abs(fibre.focus_um) / (k_per_um * fibre.waist_um)
        period_um = 2 * np.ptp(line.positions_um(0)) + 8 * spread_um / math.cos(fibre.angle_rad)
        count = math.ceil(reach * period_um / math.tau)
        return np.asarray(middle + np.linspace(-reach, reach, 2 * count + 1))


def fibre_wave(site: Site, fibre: Fibre, freqs_hz: tuple[float, ...]) -> Wave:
    port, plane = site.port, site.plane
    permittivity = plane.permittivity[Section(plane, site.window).inside]
    if np.ptp(permittivity) > 1e-3 * permittivity.max() or permittivity.min() < 1 - 1e-9:
        raise invalid(port, "is a fibre whose plane cuts a structure", "Move it into one medium.")
    tilted = plane.grid.axes[fibre.tilt_axis]
    if fibre.angle_rad and (
        tilted.n == 1 or (tilted.mirror and centre_um(port)[fibre.tilt_axis] <= 0)
    ):
        problem = f"leans along {tilted.name}, which is flat or has a mirror through the beam"
        raise invalid(port, problem, "Remove the mirror, or lean the fibre along another axis.")
    site = replace(site, window=widened(plane, site.window, 1.5 * fibre.waist_um))
    wave = FibreWave(site, Section(plane, site.window), freqs_hz, fibre, permittivity.mean() ** 0.5)
    x, y, z = (
        (-1 if a == wave.major_axis else 1) if a in wave.parities else axis.mirror
        for a, axis in enumerate(plane.grid.axes)
    )
    return replace(wave, section=Section(plane.with_mirrors((x, y, z)), site.window))
