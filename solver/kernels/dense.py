"""The Yee update of one row, and its energy, for any lane width.

A caller visits the vectors `first`, `first + stride`, ... of the row: all of them on a CPU, and
one thread's share on a GPU.
"""

from typing import Any, NamedTuple

import taichi as ti

from yeeflow.solver import tables as t


class Memory(NamedTuple):
    """A kernel's arrays. `words` and `numbers` are `state` and `table` read one word at a time."""

    stencil: t.Stencil
    state: Any
    words: Any
    table: Any
    numbers: Any
    lookup: Any
    waves: Any = None
    records: Any = None
    slots: Any = None  # views of `state` that start at each component, and spare a CPU the sums


@ti.func
def _within(m: ti.template(), v):
    """Loops read their bound afresh, or LLVM would unroll them: no faster, and slow to compile."""
    return v < m.lookup[t.VECTORS]


class Row(NamedTuple):
    """Where one row's values lie, and the share of its vectors that the caller visits."""

    magnetic: int
    entry: Any  # its descriptor
    own: Any  # the shift to its part
    base: Any
    pitch: Any
    vectors: Any
    beside: Any
    numbers: Any  # per row axis, the address of its numbers
    metric: Any
    lanes: Any
    gain: Any
    first: Any
    stride: Any


@ti.func
def _load(m: ti.template(), r: ti.template(), slot: ti.template(), at):
    if ti.static(m.slots):
        return m.slots[slot][at]
    else:  # noqa: RET505  (Taichi also compiles what follows a static return)
        return m.state[at + slot * r.pitch]


@ti.func
def _store(m: ti.template(), r: ti.template(), term: ti.template(), v, value):
    if ti.static(m.slots):
        m.slots[term.target_slot][r.base + v] = value
    else:
        m.state[r.base + v + term.target_slot * r.pitch] = value


@ti.func
def _slope(m: ti.template(), r: ti.template(), term: ti.template(), v):
    """Neighbour minus self: forward differences for H, and minus the backward ones for E."""
    width, step = ti.static(m.stencil.width, 2 * r.magnetic - 1)
    here = _load(m, r, term.source_slot, r.base + v)
    if ti.static(term.axis < 2):
        return (_load(m, r, term.source_slot, r.beside[term.axis] + v) - here) * r.metric[term.axis]
    else:  # noqa: RET505
        moved = _load(m, r, term.source_slot, r.base + v + step)  # rows end in zeros, like walls
        if ti.static(width > 1 and r.magnetic):
            moved = ti.Vector([here[n] for n in ti.static(range(1, width))] + [moved[0]])
        elif ti.static(width > 1):
            moved = ti.Vector([moved[width - 1]] + [here[n] for n in ti.static(range(width - 1))])
        return (moved - here) * m.table[r.lanes + v]


@ti.func
def _updated(m: ti.template(), r: ti.template(), term: ti.template(), v, slope):
    """A term's target, once it has taken this slope. No -x or -=: Taichi cannot negate vectors."""
    change, old = slope, _load(m, r, term.target_slot, r.base + v)
    if ti.static(not r.magnetic):
        change *= m.table[r.gain[term.target] + v]
    return old - change if ti.static(term.sign > 0) else old + change


@ti.func
def _curl(m: ti.template(), r: ti.template()):
    """The plain update. Faces correct it afterwards, which keeps this loop free of branches."""
    curls = ti.static(m.stencil.curls(r.magnetic))
    for n in range(ti.raw_div(r.vectors - r.first + r.stride - 1, r.stride)):
        v = r.first + n * r.stride
        new = [_updated(m, r, terms[0], v, _sum(m, r, terms, v)) for terms in ti.static(curls)]
        for k, terms in ti.static(enumerate(curls)):
            _store(m, r, terms[0], v, new[k])


@ti.func
def _sum(m: ti.template(), r: ti.template(), terms: ti.template(), v):
    total = _slope(m, r, terms[0], v)
    if ti.static(len(terms) > 1):
        total = total - _slope(m, r, terms[1], v)
    return total


@ti.func
def _absorb(m: ti.template(), r: ti.template(), axis: ti.template(), v, at, apart, decay, feed):
    """The CPML recursion of the terms along one axis."""
    terms = ti.static(m.stencil.terms_along(r.magnetic, axis))
    kept = ti.static(r.magnetic * m.stencil.psi_count(axis))
    psi = [
        decay * m.state[at + (kept + k) * apart] + feed * _slope(m, r, term, v)
        for k, term in ti.static(enumerate(terms))
    ]
    new = [_updated(m, r, term, v, psi[k]) for k, term in ti.static(enumerate(terms))]
    for k, term in ti.static(enumerate(terms)):
        m.state[at + (kept + k) * apart] = psi[k]
        _store(m, r, term, v, new[k])


@ti.func
def _row_faces(m: ti.template(), r: ti.template(), axis: ti.template()):
    at, metric = r.numbers[axis], r.metric[axis]
    psi = m.lookup[r.entry + t.PSI + axis]
    if psi >= 0:
        decay, feed = m.numbers[at + t.DECAY], m.numbers[at + t.FEED]
        v = r.first
        while _within(m, v):
            _absorb(m, r, axis, v, psi + r.own + v, r.vectors, decay, feed)
            v += r.stride
    if ti.static(m.stencil.parts == 2):
        other = m.lookup[t.PART] - 2 * r.own
        cos, sin = m.numbers[at + t.COS], m.numbers[at + t.SIN] * ti.select(other > 0, -1, 1)
        if sin != 0 or cos != 1:
            v = r.first
            while _within(m, v):
                for term in ti.static(m.stencil.terms_along(r.magnetic, axis)):
                    far = r.beside[axis] + term.source_slot * r.pitch + v
                    turned = (cos - 1) * m.state[far] + sin * m.state[far + other]
                    _store(m, r, term, v, _updated(m, r, term, v, metric * turned))
                v += r.stride


@ti.func
def _lane_faces(m: ti.template(), r: ti.template()):
    width, turn = ti.static(m.stencil.width), m.lookup[t.LANE_TURN]
    if turn < 0:
        low, high = m.lookup[t.LOW_LAYER], m.lookup[t.HIGH_LAYER]
        psi = m.lookup[r.entry + t.PSI + 2] + r.own
        beyond = r.first + ti.raw_div(high - r.first + r.stride - 1, r.stride) * r.stride
        v = ti.select(r.first < low, r.first, beyond)
        while _within(m, v):
            decay, feed = m.table[r.lanes + r.vectors + v], m.table[r.lanes + 2 * r.vectors + v]
            at = psi + ti.select(v < low, v, v - high + low)
            _absorb(m, r, 2, v, at, low + r.vectors - high, decay, feed)
            v = ti.select(v < low <= v + r.stride, beyond, v + r.stride)
    else:
        last = m.lookup[t.CELLS] - 1
        seam = r.magnetic * ti.raw_div(last, width)
        if ti.raw_mod(seam, r.stride) == r.first:
            for term in ti.static(m.stencil.terms_along(r.magnetic, 2)):
                far = (r.base + term.source_slot * r.pitch) * width + (1 - r.magnetic) * last
                value = m.numbers[turn] * m.words[far]
                if ti.static(m.stencil.parts == 2):
                    other = m.lookup[t.PART] - 2 * r.own
                    sin = m.numbers[turn + 1] * (2 * r.magnetic - 1) * ti.select(other > 0, -1, 1)
                    value += sin * m.words[far + other * width]
                _store(
                    m,
                    r,
                    term,
                    seam,
                    _updated(m, r, term, seam, value * m.table[r.lanes + 3 * r.vectors]),
                )


@ti.func
def update_row(m: ti.template(), row, part, magnetic: ti.template(), first, stride):
    """Half a step: H from the curl of E, or E from the curl of H."""
    entry, own = t.HEADER + row * t.DESCRIPTOR, part * m.lookup[t.PART]
    base, pitch, vectors = m.lookup[entry + t.BASE] + own, m.lookup[t.PITCH], m.lookup[t.VECTORS]
    beside = [m.lookup[entry + t.BESIDE + 2 * magnetic + a] + own for a in ti.static(range(2))]
    at = [m.lookup[entry + t.NUMBERS + a] + magnetic * t.AXIS_NUMBERS for a in ti.static(range(2))]
    metric = [m.numbers[at[a] + t.METRIC] for a in ti.static(range(2))]
    lanes = m.lookup[t.LANE_NUMBERS] + magnetic * (3 * vectors + 1)
    gain = [m.lookup[entry + t.GAIN + c] for c in ti.static(range(3))]
    r = ti.static(
        Row(
            magnetic,
            entry,
            own,
            base,
            pitch,
            vectors,
            beside,
            at,
            metric,
            lanes,
            gain,
            first,
            stride,
        )
    )
    _curl(m, r)
    for axis in ti.static(m.stencil.axes):
        if ti.static(axis < 2):
            _row_faces(m, r, axis)
        else:
            _lane_faces(m, r)


@ti.func
def measure_row(m: ti.template(), row, first, stride):
    """The sum of eps·E² + H² over a row, and the largest square of any field on it."""
    s = ti.static(m.stencil)
    entry = t.HEADER + row * t.DESCRIPTOR
    total, peak = m.state[0], m.state[0]  # the row of zeros
    for part in range(s.parts):
        base = m.lookup[entry + t.BASE] + part * m.lookup[t.PART]
        v = first
        while _within(m, v):
            for c in ti.static(s.components):
                field = m.state[base + ti.static(s.slot(c)) * m.lookup[t.PITCH] + v]
                square = field * field
                peak = ti.max(peak, square)
                if ti.static(c < 3):  # where the gain is zero, so is the field
                    square /= m.table[m.lookup[entry + t.GAIN + c] + v] + 1e-20
                total += square
            v += stride
    if ti.static(s.width == 1):
        return total, peak
    else:  # noqa: RET505
        return total.sum(), peak.max()
