"""The modes of a port on a waveguide, across the band."""

import cmath
import math
import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from yeeflow.photonics.layout import MODE_LABEL
from yeeflow.photonics.modes.band import Band
from yeeflow.photonics.modes.labels import missing, named_modes
from yeeflow.photonics.modes.mode import Mode
from yeeflow.photonics.modes.section import Section
from yeeflow.photonics.modes.windows import widened, without_substrate
from yeeflow.photonics.ports.site import Site, invalid
from yeeflow.photonics.ports.wave import MAX_PROFILES, Fields, Wave
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.issues import YeeflowError

TAIL = 4e-3  # a wall where the field is this weak moves powers and n_eff by about its square
SOURCE_STEP = 0.04  # the relative change of frequency over which a source blends two profiles
WIDENINGS = (0.25, 0.25, 0.5, 1.0, 2.0)  # in wavelengths


@dataclass(frozen=True)
class GuideWave(Wave):
    mode: Mode  # at the middle of the band

    @property
    def major_axis(self) -> int:
        return self.mode.major_axis

    @property
    def tail(self) -> float:
        return self.mode.tail

    def source_freqs_hz(self, low_hz: float, high_hz: float) -> Floats:
        first, last = self.freqs_hz[0], self.freqs_hz[-1]
        count = min(1 + math.ceil((1 - first / last) / SOURCE_STEP), MAX_PROFILES - 2)
        return np.array([low_hz, *np.linspace(first, last, count), high_hz])

    @cached_property
    def band(self) -> Band:
        low, high = (self.grid_freq_hz(self.freqs_hz[end]) for end in (0, -1))
        try:
            return Band.of(self.mode, low, high)
        except YeeflowError as error:
            message = f"Port {self.site.port.name!r}: {error.issue.message}"
            raise YeeflowError(error.issue.id, message, error.issue.fix, path="ports") from None

    def pair(self, freq_hz: float, node: int) -> tuple[Fields, Fields]:
        site = self.site
        n_eff, e, h = self.band.at(self.grid_freq_hz(freq_hz))
        cell_um = float(site.axis.widths_um[node])
        half_cell = self._half_cell_rad(n_eff, freq_hz, cell_um)
        cells = (site.axis.node_um(node) - site.port.position_um) / cell_um

        def toward(side: int) -> Fields:
            scale = cmath.exp(2j * side * half_cell * cells) / cmath.sqrt(cmath.cos(half_cell))
            return Fields(scale * e, side * cmath.exp(1j * side * half_cell) * scale * h)

        return toward(site.side), toward(-site.side)

    def launch(self, freq_hz: float) -> tuple[float, Fields]:
        n_eff, e, h = self.band.at(self.grid_freq_hz(freq_hz))
        cell_um = float(self.site.axis.widths_um[self.site.source_node])
        scale = math.cos(self._half_cell_rad(n_eff, freq_hz, cell_um).real) ** -0.5
        index = max(n_eff.real, 1.0)
        return index, Fields(scale * e, scale * h / index)

    def sign_under(self, matrix: Floats) -> int:
        return self.mode.sign_under(matrix)

    def _half_cell_rad(self, n_eff: complex, freq_hz: float, cell_um: float) -> complex:
        sine = n_eff * math.pi * self.grid_freq_hz(freq_hz) / C0 * UM * cell_um
        if abs(sine) > 0.9:
            problem = f"has cells of {cell_um:.3g} µm, under 3 to its mode's wavelength"
            raise invalid(self.site.port, problem, "Refine the mesh.")
        return cmath.asin(sine)


def guide_waves(site: Site, freqs_hz: tuple[float, ...]) -> dict[str, Wave]:
    """One for each of the port's modes, in a window that has grown until their tails fit."""
    port, plane = site.port, site.plane
    for label in port.modes:
        if not re.fullmatch(MODE_LABEL, label):
            raise invalid(port, f"lists the mode {label!r:.40}", "Write TE0, TM0, TE1 and so on.")
    window, named, solved = without_substrate(plane, site.window), {}, None
    freq_hz = plane.grid.seen_hz(plane.freq_hz)
    for wavelengths in WIDENINGS:
        window = widened(plane, window, wavelengths * C0 / plane.freq_hz / UM)
        if window == solved:
            break
        named = named_modes(Section(plane, window), freq_hz, port.modes, port.thickness_axis)
        solved = window
        if all(label in named and named[label].tail < TAIL for label in port.modes):
            break
    if absent := [label for label in port.modes if label not in named]:
        raise missing(f"Port {port.name!r}", absent[0], named, plane.freq_hz)
    site = replace(site, window=window)
    return {
        label: GuideWave(site, named[label].section, freqs_hz, named[label]) for label in port.modes
    }
