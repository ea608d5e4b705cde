"""The CPU schedule: tiles of rows advance many steps while they are in cache.

A tile leans back one row per step along i and j, so that all it needs was done by itself or by an
earlier tile. Threads take strips of tiles in order, and spin until the strip before theirs is
ahead. On an axis that wraps, the rows are unrolled and each step starts two rows further on, with
E one row behind H and the last stages one more: then no row waits for the far end of its own step.
"""

import taichi as ti

from yeeflow.solver import tables as t
from yeeflow.solver.kernels.dense import Memory, measure_row, update_row
from yeeflow.solver.kernels.sparse import active_stages, first_item, run_item

WIDTH = 16
Array = ti.types.ndarray(ndim=1)
Vectors = ti.types.ndarray(ti.types.vector(WIDTH, ti.f32), 1)
Pair = ti.types.vector(2, ti.i32)
COUNTER_SPACING = 32  # keeps each strip's counter on a cache line of its own


@ti.func
def _run(m: ti.template(), io: ti.template(), stages: ti.template(), busy, row, step):
    """Consecutive stages of one kind."""
    size = ti.static(t.item_size(stages[0]))
    if busy & ti.static((2 << stages[-1]) - (1 << stages[0])):
        for stage in range(stages[0], stages[-1] + 1):
            start = first_item(m, stage, row)
            for n in range(ti.raw_div(first_item(m, stage, row + 1) - start, size)):
                run_item(m, io, stages[0], start + n * size, step, 0, 1)


@ti.func
def _step_row(m: ti.template(), io: ti.template(), row, step, active, due):
    busy = active & m.lookup[t.HEADER + row * t.DESCRIPTOR + t.BUSY]
    if due & 1:
        for part in range(m.stencil.parts):
            update_row(m, row, part, 1, 0, 1)
        _run(m, io, (t.DRIVE_H,), busy, row, step)
    if due & 2:
        _run(m, io, (t.POLES,), busy, row, step)
        for part in range(m.stencil.parts):
            update_row(m, row, part, 0, 0, 1)
        _run(m, io, (t.DRIVE_E,), busy, row, step)
        _run(m, io, (t.INCREMENT, t.BRANCH), busy, row, step)
    if due & 4:
        _run(m, io, (t.COUPLE, t.COMBINE, t.REMEMBER), busy, row, step)
        _run(m, io, (t.PROBE,), busy, row, step)
        _run(m, io, (t.SAMPLE,), busy, row, step)


@ti.func
def _place(unrolled, step, rows, wraps):
    """The row at an unrolled position, and which thirds of the step are due there, as bits."""
    row, due = unrolled, 7
    if wraps:
        into = unrolled - 2 * step
        row = ti.raw_mod(unrolled, rows)
        due = (
            ti.select(into < rows, 1, 0)
            | ti.select(1 <= into <= rows, 2, 0)
            | ti.select(into >= 2, 4, 0)
        )
    return row, due


@ti.kernel
def advance(
    stencil: ti.template(),
    state: Vectors,
    words: Array,
    table: Vectors,
    numbers: Array,
    lookup: Array,
    waves: Array,
    probes: Array,
    samples: Array,
    done: Array,
    steps: ti.i32,
    rows: Pair,
    wraps: Pair,
    tile: Pair,
    tiles: Pair,
):
    m = ti.static(Memory(stencil, state, words, table, numbers, lookup))
    io = ti.static((waves, probes, samples))
    ti.loop_config(block_dim=1)
    for strip in range(tiles[0]):
        seen = ti.select(strip == 0, tiles[1] * steps, 0)
        for b in range(tiles[1]):
            for step in range(steps):
                i0, j0 = strip * tile[0] - step, b * tile[1] - step
                i1 = ti.min(i0 + tile[0], rows[0] + 2 * wraps[0] * (step + 1))
                j1 = ti.min(j0 + tile[1], rows[1] + 2 * wraps[1] * (step + 1))
                i0, j0 = ti.max(i0, 2 * wraps[0] * step), ti.max(j0, 2 * wraps[1] * step)
                reached = b * steps + step + 1
                while seen < reached:
                    seen = ti.atomic_max(done[(strip - 1) * COUNTER_SPACING], 0)
                active = active_stages(m, waves, step)
                for across in range(i0, i1):
                    i, due_i = _place(across, step, rows[0], wraps[0])
                    for along in range(j0, j1):
                        j, due_j = _place(along, step, rows[1], wraps[1])
                        _step_row(m, io, i * rows[1] + j, step, active, due_i & due_j)
                ti.atomic_add(done[strip * COUNTER_SPACING], 1)


@ti.kernel
def measure(stencil: ti.template(), state: Vectors, table: Vectors, lookup: Array, out: Array):
    m = ti.static(Memory(stencil, state, None, table, None, lookup))
    ti.loop_config(block_dim=256)
    for row in range(out.shape[0] // 2):
        out[2 * row], out[2 * row + 1] = measure_row(m, row, 0, 1)
