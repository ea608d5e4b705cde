"""How a kernel reaches one row's fields, for any lane width.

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
    vectors: Any  # how many of the line's vectors it covers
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
def address(m: ti.template(), vector):
    """Told that no sum of addresses overflows, LLVM steps pointers along a CPU's loops."""
    return vector & ti.static(2**31 // m.stencil.width - 1)


@ti.func
def first_vector(m: ti.template(), entry, thread):
    return address(m, m.lookup[entry + t.FIRST]) + thread


@ti.func
def within(m: ti.template(), entry, v):
    """A loop that reads its bound afresh is one that LLVM does not unroll."""
    return v < address(m, m.lookup[entry + t.END])


@ti.func
def _load(m: ti.template(), r: ti.template(), slot: ti.template(), at):
    if ti.static(m.slots):
        return m.slots[slot][at]
    else:  # noqa: RET505  (Taichi also compiles what follows a static return)
        return m.state[at + slot * r.pitch]


@ti.func
def store(m: ti.template(), r: ti.template(), term: ti.template(), v, value):
    if ti.static(m.slots):
        m.slots[term.target_slot][r.base + v] = value
    else:
        m.state[r.base + v + term.target_slot * r.pitch] = value


@ti.func
def slope(m: ti.template(), r: ti.template(), term: ti.template(), v):
    """Neighbour minus self: forward differences for H, and minus the backward ones for E."""
    width, step = ti.static(m.stencil.width, 2 * r.magnetic - 1)
    here = _load(m, r, term.source_slot, r.base + v)
    if ti.static(term.axis < 2):
        return (_load(m, r, term.source_slot, r.beside[term.axis] + v) - here) * r.metric[term.axis]
    else:  # noqa: RET505
        moved = _load(m, r, term.source_slot, r.base + v + step)  # lines end in zeros, like walls
        if ti.static(width > 1 and r.magnetic):
            moved = ti.Vector([here[n] for n in ti.static(range(1, width))] + [moved[0]])
        elif ti.static(width > 1):
            moved = ti.Vector([moved[width - 1]] + [here[n] for n in ti.static(range(width - 1))])
        return (moved - here) * m.table[r.lanes + v]


@ti.func
def updated(m: ti.template(), r: ti.template(), term: ti.template(), v, amount):
    """A term's target, once it has taken a slope. No -x or -=: Taichi cannot negate vectors."""
    change, old = amount, _load(m, r, term.target_slot, r.base + v)
    if ti.static(not r.magnetic):
        change *= m.table[r.gain[term.target] + v]
    return old - change if ti.static(term.sign > 0) else old + change
