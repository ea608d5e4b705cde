"""The format of the tables that the packer writes and the kernels read.

The grid is stored as lines (i, j) along the lane axis k, and stepped in rows: whole lines, or
pieces of long ones. `state` holds all that changes, `table` the constant numbers, and `lookup` the
constant integers: a header, one descriptor per row, and the items of the sparse stages. Dense code
addresses `state` and `table` in vectors of lanes, sparse code in single words.
Complex fields keep a second copy of `state`, one `PART` further on.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from yeeflow.schemas.rows import partner

# The header.
(
    PITCH,  # vectors that a line has of each component
    VECTORS,  # vectors that hold a component's cells
    CELLS,  # cells along the lane axis
    PART,
    LANE_NUMBERS,  # per half step: metric, decay and feed along the lanes, and the seam's metric
    LANE_TURN,  # the lane axis's Bloch factor as two words, if it wraps; else -1
    LOW_LAYER,  # the PML of the lane axis covers vectors below this one
    HIGH_LAYER,  # and those from this one on
    ROW_COUNT,
    BOUNDS,  # [stage, row] -> address of the first item
    WAVE_WIDTH,
    UNIT_METRIC,  # the bits of the factor that a stored H lacks
) = range(12)
HEADER = 16

# A row's descriptor.
BASE = 0
BESIDE = 1  # [half step, axis]: the neighbouring line
NUMBERS = 5  # [axis]: its entry of metric, decay, feed, cos and sin, per half step
PSI = 7  # [axis]: PML memory, or -1
GAIN = 10  # [component]
BUSY = 13  # a bit for each stage that has items on this row
FIRST, END = 14, 15  # the vectors of its line that it covers
DESCRIPTOR = 16
METRIC, DECAY, FEED, COS, SIN = range(5)
AXIS_NUMBERS = 5

# The sparse stages of a step, in order. H is updated before DRIVE_H, and E before DRIVE_E.
(
    DRIVE_H,
    POLES,
    DRIVE_E,
    INCREMENT,
    BRANCH,
    COUPLE,
    COMBINE,
    REMEMBER,
    PROBE,
    SAMPLE,
) = range(10)
STAGES = 10
TAP_SIZE = 2  # target, first term. A term is a source and the bits of its weight.
ADDRESS_BITS = 2**31 - 1  # the last term of a tap has the sign bit of its source set
POLE_SIZE = 6  # field, vectors, numbers, memory, poles, the field's stride
COPY_SIZE = 5  # source, count, stride, target, the bits of a factor

# Each step's line of `waves` begins with its active stages, and where in `records` its PROBE and
# SAMPLE stages write. These three words hold the bits of an integer plus WORD_MARK.
ACTIVE, DESTINATION, WAVE_HEADER = 0, 1, 3
WORD_MARK = 1 << 23


def bits(numbers: ArrayLike) -> NDArray[np.int32]:
    """Numbers as they stand in `lookup`."""
    return np.asarray(numbers, np.float32).view(np.int32)


def item_size(stage: int) -> int:
    return {POLES: POLE_SIZE, PROBE: COPY_SIZE, SAMPLE: COPY_SIZE}.get(stage, TAP_SIZE)


class Term(NamedTuple):
    """One derivative in a curl: target -= sign·(the source's slope along the axis)."""

    target: int
    target_slot: int
    source_slot: int
    axis: int
    sign: int


class Stencil(NamedTuple):
    """All that a compiled kernel depends on. Components count Ei, Ej, Ek, Hi, Hj, Hk."""

    width: int
    parts: int
    axes: tuple[int, ...]  # those along which fields vary
    components: tuple[int, ...]  # those that are stored
    even: bool  # whether every metric outside the layers is 1

    def slot(self, component: int) -> int:
        return self.components.index(component)

    def terms(self, magnetic: int) -> tuple[Term, ...]:
        """The derivatives that a half step takes."""
        return tuple(
            Term(c, self.slot(c), self.slot(partner(c, a)), a, 1 if a == (c + 1) % 3 else -1)
            for c in self.components
            for a in self.axes
            if c // 3 == magnetic and a != c % 3
        )

    def curls(self, magnetic: int) -> tuple[tuple[int, int], ...]:
        """For each component that a half step changes, the first and the last of its `terms`."""
        targets = [term.target for term in self.terms(magnetic)]
        return tuple(
            (targets.index(c), targets.index(c) + targets.count(c) - 1) for c in sorted({*targets})
        )

    def terms_along(self, magnetic: int, axis: int) -> tuple[Term, ...]:
        return tuple(term for term in self.terms(magnetic) if term.axis == axis)

    def psi_slot(self, term: Term) -> int:
        """Which of its axis's PML memories a term has."""
        magnetic = term.target // 3
        own = self.terms_along(magnetic, term.axis).index(term)
        return magnetic * self.psi_count(term.axis) + own

    @property
    def interleaved(self) -> bool:
        """A CPU keeps all components of a vector together, so that one pointer reaches them.

        A GPU keeps each component of a line together, for neighbouring threads to read.
        """
        return self.width > 1

    @property
    def field_stride(self) -> int:
        """From one vector of a component to the next."""
        return len(self.components) if self.interleaved else 1

    def psi_stride(self, axis: int) -> int:
        return 2 * self.psi_count(axis) if self.interleaved else 1

    @property
    def row_axes(self) -> tuple[int, ...]:
        return tuple(a for a in self.axes if a < 2)

    def psi_count(self, axis: int) -> int:
        """PML memories per cell and half step."""
        return len(self.terms_along(0, axis))
