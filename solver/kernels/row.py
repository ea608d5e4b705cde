"""How a kernel reaches one row's fields, for any lane width."""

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


class Row(NamedTuple):
    """Where the values of half a step lie, for a line's vectors from some first one on."""

    magnetic: int
    entry: Any  # the row's descriptor
    base: Any
    pitch: Any
    beside: Any  # per row axis
    numbers: Any  # per row axis, the address of its metric, decay, feed, cos and sin
    scalars: Any  # and the first three of those
    lanes: Any  # the addresses of the lane axis's metric, decay and feed
    gain: Any  # per component
    psi: Any  # per axis
    layered: Any  # per axis, how many of the line's vectors have PML memory


@ti.func
def address(m: ti.template(), vector):
    """Told that no sum of addresses overflows, LLVM steps pointers along a CPU's loops."""
    return vector & ti.static(2**31 // m.stencil.width - 1)


@ti.func
def row_of(m: ti.template(), row, part, magnetic: ti.template(), first):
    entry, own = t.HEADER + row * t.DESCRIPTOR, part * m.lookup[t.PART]
    vectors, low, high = m.lookup[t.VECTORS], m.lookup[t.LOW_LAYER], m.lookup[t.HIGH_LAYER]
    shift = own + first * m.stencil.field_stride
    base = address(m, m.lookup[entry + t.BASE] + shift)
    sides = entry + t.BESIDE + 2 * magnetic
    beside = [address(m, m.lookup[sides + a] + shift) for a in ti.static(range(2))]
    at = [m.lookup[entry + t.NUMBERS + a] + magnetic * t.AXIS_NUMBERS for a in ti.static(range(2))]
    scalars = [[m.numbers[at[a] + n] for n in ti.static(range(3))] for a in ti.static(range(2))]
    start = m.lookup[t.LANE_NUMBERS] + magnetic * (3 * vectors + 1) + first
    lanes = [address(m, start + n * vectors) for n in ti.static(range(3))]
    gain = [address(m, m.lookup[entry + t.GAIN + c] + first) for c in ti.static(range(3))]
    place = ti.static([first, first, ti.select(first < high, first, first - high + low)])
    psi = [
        address(
            m, m.lookup[entry + t.PSI + a] + own + place[a] * ti.static(m.stencil.psi_stride(a))
        )
        for a in ti.static(range(3))
    ]
    pitch, layered = m.lookup[t.PITCH], [vectors, vectors, low + vectors - high]
    return ti.static(
        Row(magnetic, entry, base, pitch, beside, at, scalars, lanes, gain, psi, layered)
    )


@ti.func
def field_at(m: ti.template(), pitch, line, slot: ti.template(), v):
    if ti.static(m.stencil.interleaved):
        return line + v * m.stencil.field_stride + slot
    else:  # noqa: RET505  (Taichi also compiles what follows a static return)
        return line + v + slot * pitch


@ti.func
def fields_at(m: ti.template(), r: ti.template(), v):
    """All components of one vector, by slot. Loads that nothing uses are compiled away."""
    slots = ti.static(range(len(m.stencil.components)))
    return [m.state[field_at(m, r.pitch, r.base, slot, v)] for slot in ti.static(slots)]


@ti.func
def psi_at(m: ti.template(), r: ti.template(), term: ti.template(), place):
    slot = ti.static(m.stencil.psi_slot(term))
    if ti.static(m.stencil.interleaved):
        return r.psi[term.axis] + place * ti.static(m.stencil.psi_stride(term.axis)) + slot
    else:  # noqa: RET505
        return r.psi[term.axis] + place + slot * r.layered[term.axis]


@ti.func
def number(m: ti.template(), r: ti.template(), axis: ti.template(), which: ti.template(), v):
    """An axis's METRIC, DECAY or FEED."""
    if ti.static(axis < 2):
        return r.scalars[axis][which]
    else:  # noqa: RET505
        return m.table[r.lanes[which] + v]


@ti.func
def difference(
    m: ti.template(),
    r: ti.template(),
    term: ti.template(),
    v,
    fields: ti.template(),
    along: ti.template(),
):
    """Neighbour minus self: forward differences for H, and minus the backward ones for E.

    `along` holds the line's next vector for H, and the one before for E. Lines end in zeros.
    """
    width = ti.static(m.stencil.width)
    here, moved = fields[term.source_slot], along[term.source_slot]
    if ti.static(term.axis < 2):
        moved = m.state[field_at(m, r.pitch, r.beside[term.axis], term.source_slot, v)]
    elif ti.static(width > 1 and r.magnetic):
        moved = ti.Vector([here[n] for n in ti.static(range(1, width))] + [moved[0]])
    elif ti.static(width > 1):
        moved = ti.Vector([moved[width - 1]] + [here[n] for n in ti.static(range(width - 1))])
    return moved - here


@ti.func
def updated(m: ti.template(), r: ti.template(), term: ti.template(), v, old, amount):
    """A term's target, once it has taken a slope. No -x or -=: Taichi cannot negate vectors."""
    change = amount
    if ti.static(not r.magnetic):
        change *= m.table[r.gain[term.target] + v]
    return old - change if ti.static(term.sign > 0) else old + change
