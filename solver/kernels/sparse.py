"""All that acts on only some samples: pole currents, sources, interfaces and recording."""

import taichi as ti

from yeeflow.solver import tables as t
from yeeflow.solver.kernels.row import address


@ti.func
def _relax(m: ti.template(), item, first, stride: ti.template()):
    """Advance the poles of a run of E samples, and take their currents and conduction from E.

    Numbers and memories lie in the order of their use, `stride` vectors of each at a time.
    """
    field, spacing = m.lookup[item], m.lookup[item + 5]
    numbers, memory, v = m.lookup[item + 2] + first, m.lookup[item + 3] + first, first
    while v < m.lookup[item + 1]:
        e = m.state[field + v * spacing]
        drained = m.table[numbers] * e
        numbers += stride
        pole = 0
        while pole < m.lookup[item + 4]:
            at, held = address(m, numbers), address(m, memory)
            current, moment = m.state[held], m.state[held + stride]
            friction, spring, pull = m.table[at], m.table[at + stride], m.table[at + 2 * stride]
            current += pull * e - spring * moment - friction * current
            m.state[held] = current
            m.state[held + stride] = moment + current
            drained += current
            numbers, memory, pole = numbers + 3 * stride, memory + 2 * stride, pole + 1
        m.state[field + v * spacing] = e - drained
        v += stride


@ti.func
def _weighted_sum(m: ti.template(), item, values: ti.template(), shift):
    total, term = 0.0, m.lookup[item + 1]
    while True:
        source = m.lookup[term]
        weight = ti.bit_cast(m.lookup[term + 1], ti.f32)
        total += weight * values[(source & t.ADDRESS_BITS) + shift]
        if source < 0:
            break
        term += 2
    return total


@ti.func
def _copy(m: ti.template(), item, shift, first, stride):
    source, apart, target = m.lookup[item], m.lookup[item + 2], m.lookup[item + 3] + shift
    k, factor = first, ti.bit_cast(m.lookup[item + 4], ti.f32)
    while k < m.lookup[item + 1]:
        at = source + k * apart
        if ti.static(m.stencil.interleaved):  # pass over the other components' vectors
            passed = (at & -m.stencil.width) - (source & -m.stencil.width)
            at += passed * (m.stencil.field_stride - 1)
        m.records[target + k] = factor * m.words[at]
        k += stride


@ti.func
def run_item(
    m: ti.template(), kind: ti.template(), stage, item, step, first, stride: ti.template()
):
    """One item of a stage, which is of the same kind as the stage `kind`."""
    if ti.static(kind == t.POLES):
        _relax(m, item, first, stride)
    elif ti.static(kind in (t.PROBE, t.SAMPLE)):
        _copy(m, item, _step_word(m, step, t.DESTINATION + stage - t.PROBE), first, stride)
    elif ti.static(kind in (t.DRIVE_H, t.DRIVE_E)):
        drive = _weighted_sum(m, item, m.waves, step * m.lookup[t.WAVE_WIDTH])
        m.words[m.lookup[item]] = m.words[m.lookup[item]] + drive  # += would be an atomic
    else:
        m.words[m.lookup[item]] = _weighted_sum(m, item, m.words, 0)


@ti.func
def first_item(m: ti.template(), stage, row):
    return m.lookup[m.lookup[t.BOUNDS] + stage * (m.lookup[t.ROW_COUNT] + 1) + row]


@ti.func
def active_stages(m: ti.template(), step):
    return _step_word(m, step, t.ACTIVE)


@ti.func
def _step_word(m: ti.template(), step, word):
    # The top bits make it a normal float, which no copy or flush to zero alters.
    return ti.bit_cast(m.waves[step * m.lookup[t.WAVE_WIDTH] + word], ti.i32) - t.WORD_MARK
