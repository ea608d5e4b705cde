"""What a row lacks where an axis wraps. The caller visits vectors `first`, `first + stride`, ..."""

import taichi as ti

from yeeflow.solver import tables as t
from yeeflow.solver.kernels.row import field_at, number, row_of, updated


@ti.func
def _add(m: ti.template(), r: ti.template(), term: ti.template(), v, slope):
    at = field_at(m, r.pitch, r.base, term.target_slot, v)
    m.state[at] = updated(m, r, term, v, m.state[at], slope)


@ti.func
def _turn(m: ti.template(), r: ti.template(), axis: ti.template(), other, first, stride):
    """The Bloch phase of a neighbouring row that lies across the seam."""
    at = r.numbers[axis]
    cos, sin = m.numbers[at + t.COS], m.numbers[at + t.SIN] * ti.select(other > 0, -1, 1)
    if sin != 0 or cos != 1:
        v = first
        while v < m.lookup[r.entry + t.END]:
            for term in ti.static(m.stencil.terms_along(r.magnetic, axis)):
                far = field_at(m, r.pitch, r.beside[axis], term.source_slot, v)
                turned = (cos - 1) * m.state[far] + sin * m.state[far + other]
                _add(m, r, term, v, number(m, r, axis, t.METRIC, v) * turned)
            v += stride


@ti.func
def _join_ends(m: ti.template(), r: ti.template(), other, first, stride):
    """Adds the far end of a line that wraps, which the update takes for a wall."""
    width, turn, last = m.stencil.width, m.lookup[t.LANE_TURN], m.lookup[t.CELLS] - 1
    seam, lane = r.magnetic * ti.raw_div(last, width), (1 - r.magnetic) * last
    within = turn >= 0 and first <= seam < m.lookup[r.entry + t.END]
    if within and ti.raw_mod(seam - first, stride) == 0:
        metric = m.table[r.lanes[t.METRIC] + 3 * m.lookup[t.VECTORS]]
        for term in ti.static(m.stencil.terms_along(r.magnetic, 2)):
            vector = field_at(m, r.pitch, r.base, term.source_slot, ti.raw_div(lane, width))
            far = vector * width + ti.raw_mod(lane, width)
            value = m.numbers[turn] * m.words[far]
            if ti.static(m.stencil.parts == 2):
                sin = m.numbers[turn + 1] * (2 * r.magnetic - 1) * ti.select(other > 0, -1, 1)
                value += sin * m.words[far + other * width]
            _add(m, r, term, seam, value * metric)


@ti.func
def cross_seams(m: ti.template(), row, part, magnetic: ti.template(), first, stride):
    if m.stencil.parts == 2 or m.lookup[t.LANE_TURN] >= 0:
        r = ti.static(row_of(m, row, part, magnetic, 0))
        other = (1 - 2 * part) * m.lookup[t.PART]
        if ti.static(m.stencil.parts == 2):
            for axis in ti.static(m.stencil.row_axes):
                _turn(m, r, axis, other, first, stride)
        if ti.static(2 in m.stencil.axes):
            _join_ends(m, r, other, first, stride)
