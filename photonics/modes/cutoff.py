"""Tells a guided mode from one that only the window's walls hold."""

import numpy as np
from scipy.linalg import eigvalsh_tridiagonal

from yeeflow.photonics.modes.line import Line
from yeeflow.photonics.modes.mode import Mode
from yeeflow.photonics.modes.section import Section
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.constants import C0, UM

MARGIN = 1e-6  # a plane wave between walls has the cladding's own index, to rounding


def is_guided(mode: Mode) -> bool:
    return mode.n_eff.real > cutoff_index(mode.section, mode.freq_hz, mode.major_axis) + MARGIN


def cutoff_index(section: Section, freq_hz: float, major_axis: int) -> float:
    """The highest index of the claddings and slabs that reach an open edge of the window."""
    permittivity = section.plane.permittivity[section.inside]
    major, k_per_um = section.plane.across.index(major_axis), 2 * np.pi * freq_hz / C0 * UM
    squares = [0.0]
    for along, line in enumerate(section.lines):
        for end in line.open_ends:
            edge = np.moveaxis(permittivity, 1 + along, 0)[end]
            squares.append(edge.min())
            if np.ptp(edge) > 0 and edge.min() > 0:
                slab = section.lines[1 - along]
                squares.append(_slab_square(slab, edge[major], edge[2], major != along, k_per_um))
    return float(np.sqrt(max(squares)))


def _slab_square(line: Line, own: Floats, normal: Floats, crosses: bool, k_per_um: float) -> float:
    """n_eff² of the first slab mode along an edge, with E along the layers or crossing them."""
    cells, nodes = (line.lengths_um(offset).real for offset in (0.5, 0.0))
    mass: Floats
    if crosses:  # solve for H, which lies between the nodes
        kept = cells > 0
        mass, links = cells[kept] / own[kept], 1 / (nodes * normal)[kept][1:]
        own = own[kept]
    else:
        mass, links = nodes, 1 / cells[:-1]
    diagonal = k_per_um**2 * own - (np.append(links, 0) + np.append(0, links)) / mass
    last = (len(mass) - 1,) * 2
    top = eigvalsh_tridiagonal(diagonal, links / np.sqrt(mass[1:] * mass[:-1]), "i", last)
    return float(top[0]) / k_per_um**2
