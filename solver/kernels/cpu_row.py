"""One step of one row on a CPU. H and E share a loop, so that each vector is loaded once.

All else that acts on H adds to it, and so may come before that loop. Only the poles must come
between the two half steps.
"""

import taichi as ti

from yeeflow.solver import tables as t
from yeeflow.solver.kernels.dense import absorb, curl
from yeeflow.solver.kernels.row import fields_at, row_of
from yeeflow.solver.kernels.seams import cross_seams
from yeeflow.solver.kernels.sparse import first_item, run_item

H_STAGES = 1 << t.DRIVE_H
E_STAGES = (1 << t.COUPLE) - (1 << t.POLES)
LAST_STAGES = (1 << t.STAGES) - (1 << t.COUPLE)


@ti.func
def _keep_rolled(m: ti.template()):
    """LLVM unrolls no loop with a call, even one never made. Unrolled, ours would be slower."""
    if m.lookup[t.PITCH] < 0:
        m.numbers[0] = ti.tanh(m.numbers[0])


@ti.func
def _count(first, end):
    """Only in a loop from 0 to a small bound does LLVM see that no address overflows."""
    return (end - first) & (2**26 - 1)


@ti.func
def _loop(m: ti.template(), h: ti.template(), e: ti.template(), count, due, layers: ti.template()):
    before = fields_at(m, h, -1)
    for v in range(count):
        fields = fields_at(m, h, v)
        if due & H_STAGES:
            curl(m, h, v, fields, fields_at(m, h, v + 1), layers)
        if due & E_STAGES:
            curl(m, e, v, fields, before, layers)
        for slot in ti.static(range(len(m.stencil.components))):
            before[slot] = fields[slot]
        _keep_rolled(m)


@ti.func
def _sweep(m: ti.template(), row, entry, part, due):
    """Common rows have loops without branches: outside the layers, or in those of one axis."""
    first = m.lookup[entry + t.FIRST]
    count = _count(first, m.lookup[entry + t.END])
    h, e = ti.static(row_of(m, row, part, 1, first), row_of(m, row, part, 0, first))
    inside = [m.lookup[entry + t.PSI + a] >= 0 for a in ti.static(range(2))]
    axes = ti.static(m.stencil.row_axes)
    common = due == H_STAGES | E_STAGES and not (inside[0] and inside[1])
    if not common:
        _loop(m, h, e, count, due, ti.static([(a, inside[a]) for a in ti.static(axes)]))
    elif not (inside[0] or inside[1]):
        _loop(m, h, e, count, H_STAGES | E_STAGES, ())
    else:
        for axis in ti.static(axes):
            if inside[axis]:
                _loop(m, h, e, count, H_STAGES | E_STAGES, ((axis, True),))


@ti.func
def _edges(m: ti.template(), row, entry, magnetic: ti.template()):
    """The seams, and the layers at both ends of the line."""
    start, stop = m.lookup[entry + t.FIRST], m.lookup[entry + t.END]
    for part in range(m.stencil.parts):
        cross_seams(m, row, part, magnetic, start, 1)
        if ti.static(2 in m.stencil.axes):
            for high in range(2):
                first = ti.max(start, high * m.lookup[t.HIGH_LAYER])
                end = ti.min(stop, ti.select(high, stop, m.lookup[t.LOW_LAYER]))
                if first < end:
                    r = ti.static(row_of(m, row, part, magnetic, first))
                    for v in range(_count(first, end)):
                        absorb(m, r, 2, v, v)
                        _keep_rolled(m)


@ti.func
def _run(m: ti.template(), kind: ti.template(), stage, row, step):
    item, end = first_item(m, stage, row), first_item(m, stage, row + 1)
    while item < end:
        run_item(m, kind, stage, item, step, 0, 1)
        item += ti.static(t.item_size(kind))


@ti.func
def step_row(m: ti.template(), row, step, active, due):
    """Each kind of stage is compiled in few places, since every process waits for that."""
    entry = t.HEADER + row * t.DESCRIPTOR
    busy = active & due & m.lookup[entry + t.BUSY]
    if busy & 1 << t.DRIVE_H:
        _run(m, t.DRIVE_H, t.DRIVE_H, row, step)
    if due & H_STAGES:
        _edges(m, row, entry, 1)
    left = due & (H_STAGES | E_STAGES)
    while left:
        now = left
        if busy & 1 << t.POLES:
            if left & H_STAGES:
                now = H_STAGES
            else:
                _run(m, t.POLES, t.POLES, row, step)
        for part in range(m.stencil.parts):
            _sweep(m, row, entry, part, now)
        left -= now
    if due & E_STAGES:
        _edges(m, row, entry, 0)
    if busy >> t.DRIVE_E:
        for stage in range(t.DRIVE_E, t.STAGES):
            if busy & 1 << stage:
                if stage == t.DRIVE_E:
                    _run(m, t.DRIVE_E, stage, row, step)
                elif stage < t.PROBE:
                    _run(m, t.INCREMENT, stage, row, step)
                else:
                    _run(m, t.PROBE, stage, row, step)
