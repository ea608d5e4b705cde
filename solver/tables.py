"""The format of the tables that the packer writes and the kernels read.

The grid is stored as rows (i, j) along the lane axis k. `state` holds all that changes, `table`
the constant numbers, and `index` the constant integers: a header, one descriptor per row, and the
items of the sparse stages. Dense code addresses `state` and `table` in vectors of lanes, sparse
code in single words. Complex fields keep a second copy of `state`, one `PART` further on.
"""

from typing import NamedTuple

# The header.
(
    PITCH,  # vectors from one component of a row to the next
    VECTORS,  # vectors to update in each
    CELLS,  # cells along the lane axis
    PART,
    LANE_NUMBERS,  # metric, decay and feed along the lane axis, then the seam's mask; per half step
    LANE_TURN,  # the lane axis's Bloch factor as two words, if it wraps; else -1
    LOW_LAYER,  # the PML of the lane axis covers vectors below this one
    HIGH_LAYER,  # and those from this one on
    ROW_COUNT,
    BOUNDS,  # [stage, row] -> address of the first item
    WAVE_WIDTH,
    PROBE_WIDTH,
    SAMPLE_WIDTH,
) = range(13)
HEADER = 16

# A row's descriptor.
BASE = 0
BESIDE = 1  # [half step, axis]: the neighbouring row
NUMBERS = 5  # [axis]: its entry of metric, decay, feed, cos and sin, per half step
PSI = 7  # [axis]: PML memory, or -1
GAIN = 10  # [component]
BUSY = 13  # a bit for each stage that has items on this row
DESCRIPTOR = 14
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
TAP_SIZE = 4  # target, terms, first source, first weight
POLE_SIZE = 6  # field, vectors, numbers, their stride, memory, poles
COPY_SIZE = 4  # source, count, stride, target

# Each step's line of `waves` begins with its active stages and its slot in `samples`.
ACTIVE, SLOT, WAVE_HEADER = range(3)


def item_size(stage: int) -> int:
    return {POLES: POLE_SIZE, PROBE: COPY_SIZE, SAMPLE: COPY_SIZE}.get(stage, TAP_SIZE)


class Stencil(NamedTuple):
    """All that a compiled kernel depends on. Components count Ei, Ej, Ek, Hi, Hj, Hk."""

    width: int
    parts: int
    axes: tuple[int, ...]  # those along which fields vary
    components: tuple[int, ...]  # those that are stored

    def slot(self, component: int) -> int:
        return self.components.index(component)

    def targets(self, magnetic: int) -> tuple[int, ...]:
        return tuple(c for c in self.components if c // 3 == magnetic)

    def slopes(self, magnetic: int) -> tuple[tuple[int, int], ...]:
        """The (axis, component) pairs whose derivatives a half step needs."""
        return tuple((a, c) for a in self.axes for c in self.targets(1 - magnetic) if c % 3 != a)

    def slopes_along(self, magnetic: int, axis: int) -> tuple[int, ...]:
        return tuple(n for n, (a, _) in enumerate(self.slopes(magnetic)) if a == axis)

    def curl(self, target: int) -> tuple[tuple[int, int], ...]:
        """The (slope, sign) pairs that make up the curl for one component."""
        return tuple(
            (n, 1 if a == (target + 1) % 3 else -1)
            for n, (a, c) in enumerate(self.slopes(target // 3))
            if target % 3 not in (a, c % 3)
        )

    def psi_count(self, axis: int) -> int:
        """PML memories per cell and half step."""
        return max(len(self.slopes_along(magnetic, axis)) for magnetic in (0, 1))
