"""What a guide's mode and a fibre's share: a pair of opposite waves, and how much of each passes.

For two solutions, [F, G] = Σ (eF·hG - eG·hF)·dA is the same on every plane of a straight guide,
on the Yee grid too, and is zero unless they are one mode going opposite ways. So it splits any
field exactly, though H lies half a cell from E.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from yeeflow.photonics.modes.mode import VOLTS
from yeeflow.photonics.modes.section import Section
from yeeflow.photonics.ports.site import Site
from yeeflow.results.result import Result
from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.constants import ETA0
from yeeflow.schemas.grid import AXES
from yeeflow.schemas.issues import YeeflowError

MAX_PROFILES = 15  # of a broadband source


class Fields(NamedTuple):
    """e = (Eu, Ev) and h = eta0·(Hv, -Hu) on a window, flattened as a Section's vectors."""

    e: Complexes
    h: Complexes


@dataclass(frozen=True)
class Wave:
    """One mode of one port."""

    site: Site
    section: Section
    freqs_hz: tuple[float, ...]

    @property
    def major_axis(self) -> int:
        """The axis along which most of its E points."""
        raise NotImplementedError

    @property
    def tail(self) -> float:
        """Its strength at the edge of its window, over its peak."""
        raise NotImplementedError

    def source_freqs_hz(self, low_hz: float, high_hz: float) -> Floats:
        """Where a source needs profiles. Its short pulse blurs their blend, so they reach past
        the band, to these two frequencies.
        """
        raise NotImplementedError

    def pair(self, freq_hz: float, node: int) -> tuple[Fields, Fields]:
        """Incoming and outgoing, of equal power: e on a node plane and h half a cell above."""
        raise NotImplementedError

    def launch(self, freq_hz: float) -> tuple[float, Fields]:
        """The n_eff and profiles of a mode source on the site's source plane."""
        raise NotImplementedError

    def sign_under(self, matrix: Floats) -> int:
        """As `Mode.sign_under`."""
        raise NotImplementedError

    @cached_property
    def parities(self) -> dict[int, int]:
        """The mirror that it needs on each mirrored axis that it straddles."""
        lines = zip(self.section.plane.across, self.section.lines, strict=True)
        return {a: line.mirror for a, line in lines if line.mirror}

    @cached_property
    def areas_um2(self) -> Floats:
        """Mirror images included."""
        return np.asarray(self.section.areas_um2.real * self.section.images)

    def grid_freq_hz(self, freq_hz: float) -> float:
        return self.section.plane.grid.seen_hz(freq_hz)

    def amplitudes(self, result: Result, monitor: str) -> Complexes:
        """Rows of the incoming and the outgoing wave along `freqs_hz`, in √W."""
        entry, (u, v) = result.entry(monitor), self.section.plane.across
        rows = {freq: row for row, freq in enumerate(entry.freqs_hz)}
        if not rows.keys() >= set(self.freqs_hz):
            message = f"Monitor {monitor} does not record every frequency of the ports."
            raise YeeflowError("metric-unsupported", message, "Use run_smatrix.")
        wanted, held, normal = self.section.window, entry.cells, self.site.port.axis
        cells = [np.arange(*span) - held[a].start for span, a in zip(wanted, (u, v), strict=True)]
        seen = [(c >= 0) & (c < len(held[a])) for c, a in zip(cells, (u, v), strict=True)]
        areas = self.areas_um2 * np.tile(np.outer(*seen).ravel(), 2)

        def read(field: str, axis: int) -> Complexes:
            values = result.read(monitor, field + AXES[axis]).transpose(0, 3 - u, 3 - v, 3 - normal)
            values = values[..., 0].take(cells[0], 1, mode="clip").take(cells[1], 2, mode="clip")
            return np.asarray(values.reshape(len(rows), -1) / VOLTS)

        def bracket(first: Fields, second: Fields) -> complex:
            return complex(areas @ (first.e * second.h - second.e * first.h))

        e = np.hstack([read("E", u), read("E", v)])
        h = ETA0 * np.hstack([read("H", v), -read("H", u)])
        waves = []
        for freq_hz in self.freqs_hz:
            found = Fields(e[rows[freq_hz]], h[rows[freq_hz]])
            incoming, outgoing = self.pair(freq_hz, held[normal].start)
            both = bracket(found, outgoing), -bracket(found, incoming)
            waves.append(np.divide(both, bracket(incoming, outgoing)))
        return np.array(waves).T
