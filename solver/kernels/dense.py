"""The Yee update of one row, and its energy, for any lane width.

A caller visits the row's vectors number `thread`, `thread + stride`, ...: all of them on a CPU, and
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


class Layer(NamedTuple):
    """The PML of one axis, as a row sees it."""

    psi: Any  # where its memory starts
    vectors: Any  # how many of the row's vectors it covers
    decay: Any
    feed: Any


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
    layers: Any  # of the row axes
    first: Any
    stride: Any


@ti.func
def _address(m: ti.template(), vector):
    """Told that no sum of addresses overflows, LLVM steps pointers along a CPU's loops."""
    return vector & ti.static(2**31 // m.stencil.width - 1)


@ti.func
def _first(m: ti.template(), entry, thread):
    return _address(m, m.lookup[entry + t.FIRST]) + thread


@ti.func
def _within(m: ti.template(), entry, v):
    """Loops read their bound afresh, or LLVM would unroll them: no faster, and slow to compile."""
    return v < _address(m, m.lookup[entry + t.END])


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
def _psi_at(m: ti.template(), term: ti.template(), layer: ti.template(), place):
    count, slot = ti.static(m.stencil.psi_count(term.axis), m.stencil.psi_slot(term))
    at = layer.psi + ti.static(term.target // 3 * count) * layer.vectors
    if ti.static(m.slots):  # one stream for a CPU, and neighbouring words for a GPU's threads
        return at + place * count + slot
    else:  # noqa: RET505
        return at + place + slot * layer.vectors


@ti.func
def _psi(m: ti.template(), layer: ti.template(), at, slope):
    """The CPML recursion. A layer adds this to a slope."""
    return layer.decay * m.state[at] + layer.feed * slope


@ti.func
def _curl(m: ti.template(), r: ti.template(), stretched: ti.template(), v):
    """The update of one vector, inside the layers of the `stretched` row axes."""
    terms, curls = ti.static(m.stencil.terms(r.magnetic), m.stencil.curls(r.magnetic))
    slopes = [_slope(m, r, term, v) for term in ti.static(terms)]
    psi = [slope for slope in ti.static(slopes)]
    for k, term in ti.static(enumerate(terms)):
        if ti.static(term.axis in stretched):
            layer = ti.static(r.layers[term.axis])
            psi[k] = _psi(m, layer, _psi_at(m, term, layer, v), slopes[k])
            slopes[k] = slopes[k] + psi[k]
    for first, second in ti.static(curls):
        if ti.static(second != first):
            slopes[first] = slopes[first] - slopes[second]
    new = [_updated(m, r, terms[curl[0]], v, slopes[curl[0]]) for curl in ti.static(curls)]
    for k, curl in ti.static(enumerate(curls)):
        _store(m, r, terms[curl[0]], v, new[k])
    for k, term in ti.static(enumerate(terms)):
        if ti.static(term.axis in stretched):
            m.state[_psi_at(m, term, r.layers[term.axis], v)] = psi[k]


@ti.func
def _absorb(m: ti.template(), r: ti.template(), axis: ti.template(), layer: ti.template(), place, v):
    """Corrects a vector that `_curl` has updated as if it lay outside this axis's layer."""
    terms = ti.static(m.stencil.terms_along(r.magnetic, axis))
    at = [_psi_at(m, term, layer, place) for term in ti.static(terms)]
    psi = [_psi(m, layer, at[k], _slope(m, r, term, v)) for k, term in ti.static(enumerate(terms))]
    new = [_updated(m, r, term, v, psi[k]) for k, term in ti.static(enumerate(terms))]
    for k, term in ti.static(enumerate(terms)):
        m.state[at[k]] = psi[k]
        _store(m, r, term, v, new[k])


@ti.func
def _sweep_in_layers(m: ti.template(), r: ti.template()):
    """A CPU has a loop for each set of layers that a row can lie in."""
    inside = [m.lookup[r.entry + t.PSI + a] >= 0 for a in ti.static(range(2))]
    for stretched in ti.static(m.stencil.layer_sets()):
        if inside[0] == ti.static(0 in stretched) and inside[1] == ti.static(1 in stretched):
            if ti.static(stretched):
                v = r.first
                while _within(m, r.entry, v):
                    _curl(m, r, stretched, v)
                    v += 1
            else:
                for v in range(r.first, _address(m, m.lookup[r.entry + t.END])):
                    _curl(m, r, stretched, v)


@ti.func
def _sweep_then_layers(m: ti.template(), r: ti.template()):
    """A GPU has one plain loop, which needs few registers."""
    for n in range(ti.raw_div(r.vectors - r.first + r.stride - 1, r.stride)):
        _curl(m, r, (), r.first + n * r.stride)
    for axis in ti.static(m.stencil.row_axes):
        if m.lookup[r.entry + t.PSI + axis] >= 0:
            v = r.first
            while _within(m, r.entry, v):
                _absorb(m, r, axis, r.layers[axis], v, v)
                v += r.stride


@ti.func
def _turn_row(m: ti.template(), r: ti.template(), axis: ti.template()):
    """The Bloch phase of a neighbouring row that lies across the seam."""
    at, other = r.numbers[axis], m.lookup[t.PART] - 2 * r.own
    cos, sin = m.numbers[at + t.COS], m.numbers[at + t.SIN] * ti.select(other > 0, -1, 1)
    if sin != 0 or cos != 1:
        v = r.first
        while _within(m, r.entry, v):
            for term in ti.static(m.stencil.terms_along(r.magnetic, axis)):
                far = r.beside[axis] + term.source_slot * r.pitch + v
                turned = (cos - 1) * m.state[far] + sin * m.state[far + other]
                _store(m, r, term, v, _updated(m, r, term, v, r.metric[axis] * turned))
            v += r.stride


@ti.func
def _lane_layers(m: ti.template(), r: ti.template()):
    low, high = m.lookup[t.LOW_LAYER], m.lookup[t.HIGH_LAYER]
    psi, covered = m.lookup[r.entry + t.PSI + 2] + r.own, low + r.vectors - high
    beyond = r.first + ti.raw_div(ti.max(high - r.first, 0) + r.stride - 1, r.stride) * r.stride
    v = ti.select(r.first < low, r.first, beyond)
    while _within(m, r.entry, v):
        decay, feed = m.table[r.lanes + r.vectors + v], m.table[r.lanes + 2 * r.vectors + v]
        layer = ti.static(Layer(psi, covered, decay, feed))
        _absorb(m, r, 2, layer, ti.select(v < low, v, v - high + low), v)
        v = ti.select(v < low <= v + r.stride, beyond, v + r.stride)


@ti.func
def _lane_seam(m: ti.template(), r: ti.template()):
    """Adds the far end of a row that wraps, which the update took for a wall."""
    width, turn, last = ti.static(m.stencil.width), m.lookup[t.LANE_TURN], m.lookup[t.CELLS] - 1
    seam = r.magnetic * ti.raw_div(last, width)
    if seam >= r.first and _within(m, r.entry, seam) and ti.raw_mod(seam - r.first, r.stride) == 0:
        metric = m.table[r.lanes + 3 * r.vectors]
        for term in ti.static(m.stencil.terms_along(r.magnetic, 2)):
            far = (r.base + term.source_slot * r.pitch) * width + (1 - r.magnetic) * last
            value = m.numbers[turn] * m.words[far]
            if ti.static(m.stencil.parts == 2):
                other = m.lookup[t.PART] - 2 * r.own
                sin = m.numbers[turn + 1] * (2 * r.magnetic - 1) * ti.select(other > 0, -1, 1)
                value += sin * m.words[far + other * width]
            _store(m, r, term, seam, _updated(m, r, term, seam, value * metric))


@ti.func
def update_row(m: ti.template(), row, part, magnetic: ti.template(), thread, stride):
    """Half a step: H from the curl of E, or E from the curl of H."""
    entry, own = t.HEADER + row * t.DESCRIPTOR, part * m.lookup[t.PART]
    base, first = _address(m, m.lookup[entry + t.BASE] + own), _first(m, entry, thread)
    pitch, vectors = m.lookup[t.PITCH], _address(m, m.lookup[t.VECTORS])
    sides = entry + t.BESIDE + 2 * magnetic
    beside = [_address(m, m.lookup[sides + a] + own) for a in ti.static(range(2))]
    at = [m.lookup[entry + t.NUMBERS + a] + magnetic * t.AXIS_NUMBERS for a in ti.static(range(2))]
    metric = [m.numbers[at[a] + t.METRIC] for a in ti.static(range(2))]
    decay = [m.numbers[at[a] + t.DECAY] for a in ti.static(range(2))]
    feed = [m.numbers[at[a] + t.FEED] for a in ti.static(range(2))]
    psi = [_address(m, m.lookup[entry + t.PSI + a] + own) for a in ti.static(range(2))]
    layers = ti.static([Layer(psi[a], vectors, decay[a], feed[a]) for a in ti.static(range(2))])
    lanes = _address(m, m.lookup[t.LANE_NUMBERS] + magnetic * (3 * vectors + 1))
    gain = [_address(m, m.lookup[entry + t.GAIN + c]) for c in ti.static(range(3))]
    place = ti.static((magnetic, entry, own, base, pitch, vectors))
    r = ti.static(Row(*place, beside, at, metric, lanes, gain, layers, first, stride))
    if ti.static(m.slots):
        _sweep_in_layers(m, r)
    else:
        _sweep_then_layers(m, r)
    if ti.static(m.stencil.parts == 2):
        for axis in ti.static(m.stencil.row_axes):
            _turn_row(m, r, axis)
    if ti.static(2 in m.stencil.axes):
        if m.lookup[t.LANE_TURN] < 0:
            _lane_layers(m, r)
        else:
            _lane_seam(m, r)


@ti.func
def measure_row(m: ti.template(), row, thread, stride):
    """The sum of eps·E² + H² over a row, and the largest square of any field on it."""
    s = ti.static(m.stencil)
    entry = t.HEADER + row * t.DESCRIPTOR
    total, peak = m.state[0], m.state[0]  # the row of zeros
    for part in range(s.parts):
        base = m.lookup[entry + t.BASE] + part * m.lookup[t.PART]
        v = _first(m, entry, thread)
        while _within(m, entry, v):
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
