"""The CPU schedule: tiles of rows advance many steps while they are in cache.

A tile leans back one row per step along i and j, so that all it needs was done by itself or by an
earlier tile. Threads take strips of tiles in order, and spin until the strip before theirs is
ahead. On an axis that wraps, the rows are unrolled and each step starts two rows further on, with
E one row behind H and the last stages one more: then no row waits for the far end of its own step.
"""

import taichi as ti

from yeeflow.schemas.machine import simd_width
from yeeflow.solver.kernels.cpu_row import E_STAGES, H_STAGES, LAST_STAGES, step_row
from yeeflow.solver.kernels.energy import measure_row
from yeeflow.solver.kernels.row import Memory
from yeeflow.solver.kernels.sparse import active_stages

Array = ti.types.ndarray(ndim=1)
Vectors = ti.types.ndarray(ti.types.vector(simd_width(), ti.f32), 1)
Plan = ti.types.matrix(4, 2, ti.i32)  # along i and j: rows, whether they wrap, tile size, tiles
COUNTER_SPACING = 32  # keeps each strip's counter on a cache line of its own


@ti.func
def _place(unrolled, step, rows, wraps):
    """The row at an unrolled position, and the stages that are due there."""
    row, due = unrolled, H_STAGES | E_STAGES | LAST_STAGES
    if wraps:
        into = unrolled - 2 * step
        row = ti.raw_mod(unrolled, rows)
        due = (
            ti.select(into < rows, H_STAGES, 0)
            | ti.select(1 <= into <= rows, E_STAGES, 0)
            | ti.select(into >= 2, LAST_STAGES, 0)
        )
    return row, due


@ti.func
def _follow(done: ti.template(), strip, seen: ti.template(), reached):
    """Spin until the strip before has taken so many tile-steps."""
    while seen < reached:
        seen = ti.atomic_max(done[(strip - 1) * COUNTER_SPACING], 0)


@ti.func
def _sweep_strip(m: ti.template(), done: ti.template(), strip, steps, rows, wraps, tile, tiles):
    seen = ti.select(strip == 0, tiles[1] * steps, 0)
    for b in range(tiles[1]):
        for step in range(steps):
            i0, j0 = strip * tile[0] - step, b * tile[1] - step
            i1 = ti.min(i0 + tile[0], rows[0] + 2 * wraps[0] * (step + 1))
            j1 = ti.min(j0 + tile[1], rows[1] + 2 * wraps[1] * (step + 1))
            i0, j0 = ti.max(i0, 2 * wraps[0] * step), ti.max(j0, 2 * wraps[1] * step)
            if i0 < i1 and j0 < j1:
                _follow(done, strip, seen, b * steps + step + 1)
                active = active_stages(m, step)
                for across in range(i0, i1):
                    i, due_i = _place(across, step, rows[0], wraps[0])
                    for along in range(j0, j1):
                        j, due_j = _place(along, step, rows[1], wraps[1])
                        step_row(m, i * rows[1] + j, step, active, due_i & due_j)
                ti.atomic_max(done[strip * COUNTER_SPACING], b * steps + step + 1)
    _follow(done, strip, seen, tiles[1] * steps)
    ti.atomic_max(done[strip * COUNTER_SPACING], tiles[1] * steps)


def _take_strips(
    stencil: ti.template(),
    state: Vectors,
    words: Array,
    table: Vectors,
    numbers: Array,
    lookup: Array,
    waves: Array,
    records: Array,
    done: Array,
    steps: ti.i32,
    plan: Plan,
):
    """As a `real_func` it keeps its arrays' addresses, which a kernel reloads after each store."""
    m = ti.static(Memory(stencil, state, words, table, numbers, lookup, waves, records))
    rows, wraps, tile, tiles = plan[0, :], plan[1, :], plan[2, :], plan[3, :]
    while True:
        strip = ti.atomic_add(done[tiles[0] * COUNTER_SPACING], 1)
        if strip >= tiles[0]:
            break
        _sweep_strip(m, done, strip, steps, rows, wraps, tile, tiles)


@ti.kernel
def advance(
    stencil: ti.template(),
    state: Vectors,
    words: Array,
    table: Vectors,
    numbers: Array,
    lookup: Array,
    waves: Array,
    records: Array,
    done: Array,
    steps: ti.i32,
    plan: Plan,
    threads: ti.i32,
):
    """`done` counts the tile-steps of each strip, and last the strips that threads have taken."""
    take_strips = ti.static(ti.real_func(_take_strips))  # afresh: one would outlive `ti.init`
    ti.loop_config(block_dim=1)
    for _ in range(threads):
        take_strips(
            stencil, state, words, table, numbers, lookup, waves, records, done, steps, plan
        )


@ti.kernel
def measure(stencil: ti.template(), state: Vectors, table: Vectors, lookup: Array, out: Array):
    m = ti.static(Memory(stencil, state, None, table, None, lookup))
    ti.loop_config(block_dim=256)
    for row in range(out.shape[0] // 2):
        out[2 * row], out[2 * row + 1] = measure_row(m, row, 0, 1)
