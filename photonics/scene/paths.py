"""The outline of a waveguide that is given as straights, bends and tapers."""

import math

import numpy as np

from yeeflow.photonics.scene.problems import refused
from yeeflow.photonics.scene.shapes import Path, Segment
from yeeflow.schemas.arrays import Complexes, Floats

SAG_UM = 5e-5  # the most by which a chord may leave its curve
MAX_CHORDS = 2000  # of one segment
Stations = tuple[Complexes, Floats, Floats]  # centre line as x + iy, heading, and width


def stations_of(guide: Path, path: str) -> list[Stations]:
    """One entry for each segment; neighbours share their end points."""
    start, heading, width = complex(*guide.start), guide.heading, guide.width
    found = []
    for i, segment in enumerate(guide.segments):
        end_width = segment.width or width
        share, points, turns, radius = _curve(segment, max(width, end_width))
        if radius < max(width, end_width) / 2:
            problem = f"curves with a radius of {radius:.3g} µm, under half the guide's width"
            raise refused("scene-invalid", f"{path}.segments[{i}]", problem, "Make it gentler.")
        line = start + points * np.exp(1j * heading)
        found.append((line, heading + turns, width + share * (end_width - width)))
        start, heading, width = line[-1], heading + turns[-1], end_width
    return found


def outlines_of(segments: list[Stations]) -> list[Floats]:
    """One polygon, or overlapping pieces if the guide winds far enough to cross itself."""
    line, heading, width = (
        np.concatenate([column[0], *(part[1:] for part in column[1:])])
        for column in zip(*segments, strict=True)
    )
    side = 0.5j * width * np.exp(1j * heading)
    pieces = [np.arange(len(line))]
    if np.ptp(heading) > math.pi + 1e-9:
        turned = np.cumsum(np.abs(np.diff(heading, prepend=heading[0]))) // (math.pi / 2)
        cuts = [0, *(np.flatnonzero(np.diff(turned)) + 1), len(line) - 1]
        closed = abs(line[-1] - line[0]) < 1e-6
        pieces = [
            np.arange(cuts[i], cuts[min(i + 2, len(cuts) - 1)] + 1) for i in range(len(cuts) - 2)
        ]
        pieces += [np.r_[cuts[-3] : len(line), 1 : cuts[1] + 1]] * bool(closed)
    edges = (np.append((line - side)[piece], (line + side)[piece][::-1]) for piece in pieces)
    return [np.round(np.array([edge.real, edge.imag]).T, 11) for edge in edges]


def _curve(segment: Segment, width_um: float) -> tuple[Floats, Complexes, Floats, float]:
    """Shares of the way, points and headings from the start, and the tightest radius."""
    if segment.bend and segment.radius:
        outer = segment.radius + width_um / 2
        share = _shares(abs(segment.bend) * outer, outer)
        turns, left = segment.bend * share, 1j * math.copysign(segment.radius, segment.bend)
        return share, left * (1 - np.exp(1j * turns)), turns, segment.radius
    if segment.s_bend and segment.offset:
        length, offset = segment.s_bend, segment.offset
        radius = 2 * length**2 / (math.pi**2 * abs(offset))
        share = _shares(math.hypot(length, offset), radius)
        slope = math.pi * offset / (2 * length) * np.sin(math.pi * share)
        sideways = offset * (1 - np.cos(math.pi * share)) / 2
        return share, length * share + 1j * sideways, np.arctan(slope).round(14), radius
    share = np.array([0.0, 1.0])
    return share, share * complex(segment.straight or segment.s_bend or 0), 0 * share, math.inf


def _shares(length_um: float, radius_um: float) -> Floats:
    chords = math.ceil(length_um / math.sqrt(8 * radius_um * SAG_UM))
    return np.linspace(0, 1, min(max(chords, 8), MAX_CHORDS) + 1)
