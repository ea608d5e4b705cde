"""The GPU schedule: one launch per step, each stage a pass over all its rows or items."""

import taichi as ti

from yeeflow.solver import tables as t
from yeeflow.solver.kernels.dense import Memory, measure_row, update_row
from yeeflow.solver.kernels.sparse import active_stages, first_item, run_item

Array = ti.types.ndarray(ndim=1)
WARP = 32
BLOCK = 256


@ti.kernel
def advance(
    stencil: ti.template(),
    stages: ti.template(),
    state: Array,
    table: Array,
    lookup: Array,
    waves: Array,
    records: Array,
    step: ti.i32,
    row_bits: ti.i32,
):
    """One step. Each row has 2**row_bits threads; `stages` are those that have any item."""
    m = ti.static(Memory(stencil, state, state, table, table, lookup, waves, records))
    for stage in ti.static(range(t.STAGES)):
        if ti.static(stage in (t.DRIVE_H, t.DRIVE_E)):
            ti.loop_config(block_dim=BLOCK)
            for thread in range(lookup[t.ROW_COUNT] << row_bits):
                first = thread & ((1 << row_bits) - 1)
                for part in range(stencil.parts):
                    magnetic = ti.static(int(stage == t.DRIVE_H))
                    update_row(m, thread >> row_bits, part, magnetic, first, 1 << row_bits)
        if ti.static(stage in stages):
            size = ti.static(t.item_size(stage))
            team = ti.static(WARP if stage in (t.POLES, t.PROBE, t.SAMPLE) else 1)
            ti.loop_config(block_dim=BLOCK)
            for thread in range(_threads(m, stage, step) * team):
                item = first_item(m, stage, 0) + thread // team * size
                run_item(m, stage, stage, item, step, thread % team, team)


@ti.func
def _threads(m: ti.template(), stage: ti.template(), step):
    span = first_item(m, stage, m.lookup[t.ROW_COUNT]) - first_item(m, stage, 0)
    return (active_stages(m, step) >> stage & 1) * (span // ti.static(t.item_size(stage)))


@ti.kernel
def measure(stencil: ti.template(), state: Array, table: Array, lookup: Array, out: Array):
    m = ti.static(Memory(stencil, state, state, table, table, lookup))
    for n in range(out.shape[0]):
        out[n] = 0
    for thread in range(out.shape[0] // 2 * WARP):
        row = thread // WARP
        total, peak = measure_row(m, row, thread % WARP, WARP)
        ti.atomic_add(out[2 * row], total)
        ti.atomic_max(out[2 * row + 1], peak)
