"""How the solver lays a grid out in rows of SIMD lanes. The estimates follow the same rules."""

import itertools
from collections.abc import Iterable

import numpy as np

from yeeflow.schemas.grid import Axis, Grid

ROW_START = 3.0  # starting a row costs as much as updating this many vectors
PML_VECTOR = 0.5  # and the PML of one axis adds this much to a vector
PIECE_CELLS = 1024


def varies(axis: Axis) -> bool:
    return axis.n > 1 or axis.bloch_k_per_um != 0


def has_even_cells(grid: Grid) -> bool:
    """Whether all cells are cubes of one size, and no sample lies on a high wall."""
    axes = [axis for axis in grid.axes if varies(axis)]
    widths = [(axis.widths_um.min(), axis.widths_um.max()) for axis in axes]
    alike = bool(axes) and np.ptp(widths) < 1e-9 * np.min(widths)
    return bool(alike) and all(axis.samples == axis.n for axis in axes)


def partner(component: int, axis: int) -> int:
    """The component whose derivative along an axis changes this one; both count Ex to Hz."""
    return (1 - component // 3) * 3 + 3 - axis - component % 3


def reachable(grid: Grid, excited: Iterable[int]) -> set[int]:
    """The components that can become nonzero. In 1D and 2D that may be only some."""
    axes = [a for a, axis in enumerate(grid.axes) if varies(axis)]
    found = set(excited)
    for _ in range(6):
        found |= {partner(c, a) for c in found for a in axes if a != c % 3}
    return found


def row_order(grid: Grid, lanes: int) -> tuple[int, ...]:
    """The cheapest (i, j, k), with k the lane axis. Threads divide i, so the longer goes first."""

    def rank(order: tuple[int, ...]) -> tuple[float, ...]:
        first = grid.axes[order[0]]
        return round(step_work(grid, order, lanes), 6), -first.samples, -varies(first)

    return min(itertools.permutations(range(3)), key=rank)


def line_pieces(grid: Grid, order: tuple[int, ...]) -> int:
    """In 1D and 2D, a long line is stepped in pieces that fit the cache and that threads share."""
    _, j, k = (grid.axes[a] for a in order)
    return max(1, k.samples // PIECE_CELLS) if j.samples == 1 else 1


def step_work(grid: Grid, order: tuple[int, ...], lanes: int) -> float:
    """The cost of one step, in updates of a vector of plain cells."""
    i, j, k = (grid.axes[a] for a in order)
    per_row = -(-k.samples // lanes) + ROW_START + PML_VECTOR * pml_vectors(grid, order, lanes)
    return i.samples * j.samples * per_row


def pml_vectors(grid: Grid, order: tuple[int, ...], lanes: int) -> float:
    """Vectors of a mean row that lie in a PML, counted once for each axis."""
    i, j, k = (grid.axes[a] for a in order)
    vectors, (low, high) = -(-k.samples // lanes), lane_layers(k, lanes)
    across = sum(1 - (a.interior[1] - a.interior[0]) / a.n for a in (i, j) if a.boundary == "pml")
    return low + vectors - high + across * vectors


def line_pitch(samples: int, lanes: int, granule: int) -> int:
    """Words that a line has of each component, with a vector of zeros at its end."""
    return -(-(samples + lanes) // granule) * granule


def lane_layers(axis: Axis, lanes: int) -> tuple[int, int]:
    """The PML of the lane axis covers the vectors below the first of these, and from the second."""
    if axis.boundary != "pml":
        return 0, -(-axis.samples // lanes)
    low = -(-axis.interior[0] // lanes)
    return low, max(low, axis.interior[1] // lanes)
