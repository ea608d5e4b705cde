"""The GPU schedule: one launch per step, each stage a pass over all its rows or items."""

from typing import NamedTuple

import taichi as ti

from yeeflow.solver import tables as t
from yeeflow.solver.kernels.dense import absorb, curl
from yeeflow.solver.kernels.energy import measure_row
from yeeflow.solver.kernels.row import Memory, fields_at, row_of
from yeeflow.solver.kernels.seams import cross_seams
from yeeflow.solver.kernels.sparse import active_stages, first_item, run_item

Array = ti.types.ndarray(ndim=1)
WARP = 32
BLOCK = 256


class Passes(NamedTuple):
    """Thread counts are compiled in: with counts known only at run time, Taichi starts a serial
    kernel to find each one, and on Vulkan always 131,072 threads."""

    stages: tuple[int, ...]  # those that have any item
    row_threads: int
    item_threads: int


def team_size(stage: int) -> int:
    """Threads that share one item."""
    return WARP if stage in (t.POLES, t.PROBE, t.SAMPLE) else 1


@ti.func
def _update_row(m: ti.template(), row, part, magnetic: ti.template(), first, stride):
    """Half a step of one thread's cells. The main loop is plain, so it needs few registers."""
    r = ti.static(row_of(m, row, part, magnetic, 0))
    cells = m.lookup[t.VECTORS]
    for n in range(ti.raw_div(cells - first + stride - 1, stride)):
        k = first + n * stride
        fields = fields_at(m, r, k)  # a copy: passed directly, each would be stored twice
        curl(m, r, k, fields, fields_at(m, r, k + (2 * magnetic - 1)), ())
    # The loops below read their bound afresh, so that LLVM does not unroll them.
    for axis in ti.static(m.stencil.row_axes):
        if m.lookup[r.entry + t.PSI + axis] >= 0:
            k = first
            while k < m.lookup[r.entry + t.END]:
                absorb(m, r, axis, k, k)
                k += stride
    if ti.static(2 in m.stencil.axes):
        low, high = m.lookup[t.LOW_LAYER], m.lookup[t.HIGH_LAYER]
        beyond = first + ti.raw_div(ti.max(high - first, 0) + stride - 1, stride) * stride
        k = ti.select(first < low, first, beyond)
        while k < m.lookup[r.entry + t.END]:
            absorb(m, r, 2, k, ti.select(k < low, k, k - high + low))
            k = ti.select(k < low <= k + stride, beyond, k + stride)
    cross_seams(m, row, part, magnetic, first, stride)


@ti.kernel
def advance(
    stencil: ti.template(),
    passes: ti.template(),
    state: Array,
    table: Array,
    lookup: Array,
    waves: Array,
    records: Array,
    step: ti.i32,
    row_bits: ti.i32,
):
    """One step. Each row has 2**row_bits threads."""
    m = ti.static(Memory(stencil, state, state, table, table, lookup, waves, records))
    for stage in ti.static(range(t.STAGES)):
        if ti.static(stage in (t.DRIVE_H, t.DRIVE_E)):
            ti.loop_config(block_dim=BLOCK)
            for thread in range(passes.row_threads):
                row, first = thread >> row_bits, thread & ((1 << row_bits) - 1)
                while row < lookup[t.ROW_COUNT]:
                    for part in range(stencil.parts):
                        magnetic = ti.static(int(stage == t.DRIVE_H))
                        _update_row(m, row, part, magnetic, first, 1 << row_bits)
                    row += passes.row_threads >> row_bits
        if ti.static(stage in passes.stages):
            size, team = ti.static(t.item_size(stage), team_size(stage))
            ti.loop_config(block_dim=BLOCK)
            for thread in range(passes.item_threads):
                if active_stages(m, step) & 1 << stage:
                    item = first_item(m, stage, 0) + ti.raw_div(thread, team) * size
                    end = first_item(m, stage, lookup[t.ROW_COUNT])
                    while item < end:
                        run_item(m, stage, stage, item, step, ti.raw_mod(thread, team), team)
                        item += passes.item_threads // team * size


@ti.kernel
def measure(
    stencil: ti.template(),
    threads: ti.template(),
    state: Array,
    table: Array,
    lookup: Array,
    out: Array,
):
    """Each thread leaves its sum and its largest square."""
    m = ti.static(Memory(stencil, state, state, table, table, lookup))
    ti.loop_config(block_dim=BLOCK)
    for thread in range(threads):
        row, total, peak = ti.raw_div(thread, WARP), 0.0, 0.0
        while row < lookup[t.ROW_COUNT]:
            row_total, row_peak = measure_row(m, row, ti.raw_mod(thread, WARP), WARP)
            total, peak = total + row_total, ti.max(peak, row_peak)
            row += threads // WARP
        out[2 * thread], out[2 * thread + 1] = total, peak
