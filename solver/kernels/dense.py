"""The Yee update of one row, with its absorbing layers and its seams."""

import taichi as ti

from yeeflow.solver import tables as t
from yeeflow.solver.kernels.row import (
    Layer,
    Row,
    address,
    first_vector,
    slope,
    store,
    updated,
    within,
)


@ti.func
def _psi_at(m: ti.template(), term: ti.template(), layer: ti.template(), place):
    count, slot = ti.static(m.stencil.psi_count(term.axis), m.stencil.psi_slot(term))
    at = layer.psi + ti.static(term.target // 3 * count) * layer.vectors
    if ti.static(m.slots):  # one stream for a CPU, and neighbouring words for a GPU's threads
        return at + place * count + slot
    else:  # noqa: RET505
        return at + place + slot * layer.vectors


@ti.func
def _psi(m: ti.template(), layer: ti.template(), at, change):
    """The CPML recursion. A layer adds this to the slope `change`."""
    return layer.decay * m.state[at] + layer.feed * change


@ti.func
def _curl(m: ti.template(), r: ti.template(), stretched: ti.template(), v):
    """The update of one vector, inside the layers of the `stretched` row axes."""
    terms, curls = ti.static(m.stencil.terms(r.magnetic), m.stencil.curls(r.magnetic))
    slopes = [slope(m, r, term, v) for term in ti.static(terms)]
    psi = slopes  # a copy, whose stores wait for all loads so that none is made twice
    for k, term in ti.static(enumerate(terms)):
        if ti.static(term.axis in stretched):
            layer = ti.static(r.layers[term.axis])
            psi[k] = _psi(m, layer, _psi_at(m, term, layer, v), slopes[k])
            slopes[k] = slopes[k] + psi[k]
    for first, second in ti.static(curls):
        if ti.static(second != first):
            slopes[first] = slopes[first] - slopes[second]
    new = [updated(m, r, terms[curl[0]], v, slopes[curl[0]]) for curl in ti.static(curls)]
    for k, curl in ti.static(enumerate(curls)):
        store(m, r, terms[curl[0]], v, new[k])
    for k, term in ti.static(enumerate(terms)):
        if ti.static(term.axis in stretched):
            m.state[_psi_at(m, term, r.layers[term.axis], v)] = psi[k]


@ti.func
def _absorb(
    m: ti.template(), r: ti.template(), axis: ti.template(), layer: ti.template(), place, v
):
    """Corrects a vector that `_curl` has updated as if it lay outside this axis's layer."""
    terms = ti.static(m.stencil.terms_along(r.magnetic, axis))
    at = [_psi_at(m, term, layer, place) for term in ti.static(terms)]
    psi = [_psi(m, layer, at[k], slope(m, r, term, v)) for k, term in ti.static(enumerate(terms))]
    new = [updated(m, r, term, v, psi[k]) for k, term in ti.static(enumerate(terms))]
    for k, term in ti.static(enumerate(terms)):
        m.state[at[k]] = psi[k]
        store(m, r, term, v, new[k])


@ti.func
def _sweep_in_layers(m: ti.template(), r: ti.template()):
    """A CPU has a loop for each set of layers that a row can lie in."""
    inside = [m.lookup[r.entry + t.PSI + a] >= 0 for a in ti.static(range(2))]
    for stretched in ti.static(m.stencil.layer_sets()):
        if inside[0] == ti.static(0 in stretched) and inside[1] == ti.static(1 in stretched):
            if ti.static(stretched):  # unrolled, these would only take longer to compile
                v = r.first
                while within(m, r.entry, v):
                    _curl(m, r, stretched, v)
                    v += 1
            else:
                for v in range(r.first, address(m, m.lookup[r.entry + t.END])):
                    _curl(m, r, stretched, v)


@ti.func
def _sweep_then_layers(m: ti.template(), r: ti.template()):
    """A GPU has one plain loop, which needs few registers."""
    for n in range(ti.raw_div(r.vectors - r.first + r.stride - 1, r.stride)):
        _curl(m, r, (), r.first + n * r.stride)
    for axis in ti.static(m.stencil.row_axes):
        if m.lookup[r.entry + t.PSI + axis] >= 0:
            v = r.first
            while within(m, r.entry, v):
                _absorb(m, r, axis, r.layers[axis], v, v)
                v += r.stride


@ti.func
def _turn_row(m: ti.template(), r: ti.template(), axis: ti.template()):
    """The Bloch phase of a neighbouring row that lies across the seam."""
    at, other = r.numbers[axis], m.lookup[t.PART] - 2 * r.own
    cos, sin = m.numbers[at + t.COS], m.numbers[at + t.SIN] * ti.select(other > 0, -1, 1)
    if sin != 0 or cos != 1:
        v = r.first
        while within(m, r.entry, v):
            for term in ti.static(m.stencil.terms_along(r.magnetic, axis)):
                far = r.beside[axis] + term.source_slot * r.pitch + v
                turned = (cos - 1) * m.state[far] + sin * m.state[far + other]
                store(m, r, term, v, updated(m, r, term, v, r.metric[axis] * turned))
            v += r.stride


@ti.func
def _lane_layers(m: ti.template(), r: ti.template()):
    low, high = m.lookup[t.LOW_LAYER], m.lookup[t.HIGH_LAYER]
    psi, covered = m.lookup[r.entry + t.PSI + 2] + r.own, low + r.vectors - high
    beyond = r.first + ti.raw_div(ti.max(high - r.first, 0) + r.stride - 1, r.stride) * r.stride
    v = ti.select(r.first < low, r.first, beyond)
    while within(m, r.entry, v):
        decay, feed = m.table[r.lanes + r.vectors + v], m.table[r.lanes + 2 * r.vectors + v]
        layer = ti.static(Layer(psi, covered, decay, feed))
        _absorb(m, r, 2, layer, ti.select(v < low, v, v - high + low), v)
        v = ti.select(v < low <= v + r.stride, beyond, v + r.stride)


@ti.func
def _lane_seam(m: ti.template(), r: ti.template()):
    """Adds the far end of a row that wraps, which the update took for a wall."""
    width, turn, last = ti.static(m.stencil.width), m.lookup[t.LANE_TURN], m.lookup[t.CELLS] - 1
    seam = r.magnetic * ti.raw_div(last, width)
    if seam >= r.first and within(m, r.entry, seam) and ti.raw_mod(seam - r.first, r.stride) == 0:
        metric = m.table[r.lanes + 3 * r.vectors]
        for term in ti.static(m.stencil.terms_along(r.magnetic, 2)):
            far = (r.base + term.source_slot * r.pitch) * width + (1 - r.magnetic) * last
            value = m.numbers[turn] * m.words[far]
            if ti.static(m.stencil.parts == 2):
                other = m.lookup[t.PART] - 2 * r.own
                sin = m.numbers[turn + 1] * (2 * r.magnetic - 1) * ti.select(other > 0, -1, 1)
                value += sin * m.words[far + other * width]
            store(m, r, term, seam, updated(m, r, term, seam, value * metric))


@ti.func
def update_row(m: ti.template(), row, part, magnetic: ti.template(), thread, stride):
    """Half a step: H from the curl of E, or E from the curl of H."""
    entry, own = t.HEADER + row * t.DESCRIPTOR, part * m.lookup[t.PART]
    base, first = address(m, m.lookup[entry + t.BASE] + own), first_vector(m, entry, thread)
    pitch, vectors = m.lookup[t.PITCH], address(m, m.lookup[t.VECTORS])
    sides = entry + t.BESIDE + 2 * magnetic
    beside = [address(m, m.lookup[sides + a] + own) for a in ti.static(range(2))]
    at = [m.lookup[entry + t.NUMBERS + a] + magnetic * t.AXIS_NUMBERS for a in ti.static(range(2))]
    metric = [m.numbers[at[a] + t.METRIC] for a in ti.static(range(2))]
    decay = [m.numbers[at[a] + t.DECAY] for a in ti.static(range(2))]
    feed = [m.numbers[at[a] + t.FEED] for a in ti.static(range(2))]
    psi = [address(m, m.lookup[entry + t.PSI + a] + own) for a in ti.static(range(2))]
    layers = ti.static([Layer(psi[a], vectors, decay[a], feed[a]) for a in ti.static(range(2))])
    lanes = address(m, m.lookup[t.LANE_NUMBERS] + magnetic * (3 * vectors + 1))
    gain = [address(m, m.lookup[entry + t.GAIN + c]) for c in ti.static(range(3))]
    place = ti.static((magnetic, entry, own, base, pitch, vectors))
    rest = ti.static((beside, at, metric, lanes, gain, layers, first, stride))
    r = ti.static(Row._make(place + rest))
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
