"""The Yee update of one vector, with its absorbing layers."""

import taichi as ti

from yeeflow.solver import tables as t
from yeeflow.solver.kernels.row import difference, field_at, fields_at, number, psi_at, updated


@ti.func
def _psi(m: ti.template(), r: ti.template(), term: ti.template(), v, place, slope):
    """The CPML recursion. A layer adds this to the slope."""
    decay, feed = number(m, r, term.axis, t.DECAY, v), number(m, r, term.axis, t.FEED, v)
    return decay * m.state[psi_at(m, r, term, place)] + feed * slope


@ti.func
def curl(
    m: ti.template(),
    r: ti.template(),
    v,
    fields: ti.template(),
    along: ti.template(),
    layers: ti.template(),
):
    """Half a step of `fields`, which it also stores: H from the curl of E, or E from that of H.

    `layers` pairs each row axis whose PML may hold the row with whether it does.
    """
    terms, curls = ti.static(m.stencil.terms(r.magnetic), m.stencil.curls(r.magnetic))
    slopes = [difference(m, r, term, v, fields, along) for term in ti.static(terms)]
    if ti.static(not m.stencil.even):
        for k, term in ti.static(enumerate(terms)):
            slopes[k] = slopes[k] * number(m, r, term.axis, t.METRIC, v)
    for axis, inside in ti.static(layers):
        if inside:
            for k, term in ti.static(enumerate(terms)):
                if ti.static(term.axis == axis):
                    if ti.static(m.stencil.even):
                        slopes[k] = slopes[k] * number(m, r, axis, t.METRIC, v)
                    psi = _psi(m, r, term, v, v, slopes[k])
                    m.state[psi_at(m, r, term, v)] = psi
                    slopes[k] = slopes[k] + psi
    for first, second in ti.static(curls):
        if ti.static(second != first):
            slopes[first] = slopes[first] - slopes[second]
        slot = ti.static(terms[first].target_slot)
        fields[slot] = updated(m, r, terms[first], v, fields[slot], slopes[first])
    for first, _ in ti.static(curls):
        slot = ti.static(terms[first].target_slot)
        m.state[field_at(m, r.pitch, r.base, slot, v)] = fields[slot]


@ti.func
def absorb(m: ti.template(), r: ti.template(), axis: ti.template(), v, place):
    """What a layer adds to a vector that `curl` updates as if it lay outside."""
    terms = ti.static(m.stencil.terms_along(r.magnetic, axis))
    fields, along = fields_at(m, r, v), fields_at(m, r, v + (2 * r.magnetic - 1))
    metric = number(m, r, axis, t.METRIC, v)
    bare = [difference(m, r, term, v, fields, along) for term in ti.static(terms)]
    psi = [_psi(m, r, term, v, place, bare[k] * metric) for k, term in ti.static(enumerate(terms))]
    for k, term in ti.static(enumerate(terms)):
        amount = psi[k]
        if ti.static(m.stencil.even):
            amount += bare[k] * metric - bare[k]
        fields[term.target_slot] = updated(m, r, term, v, fields[term.target_slot], amount)
    for k, term in ti.static(enumerate(terms)):
        m.state[psi_at(m, r, term, place)] = psi[k]
        m.state[field_at(m, r.pitch, r.base, term.target_slot, v)] = fields[term.target_slot]
