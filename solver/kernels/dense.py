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


@ti.func
def share(count, first, stride):
    return ti.raw_div(count - first + stride - 1, stride)


@ti.func
def _along_lanes(m: ti.template(), at, step: ti.template()):
    """The vector at `at`, moved by one cell. Rows end in zeros, which stand for the walls."""
    width = ti.static(m.stencil.width)
    if ti.static(width == 1):
        return m.state[at + step]
    else:  # noqa: RET505  (Taichi compiles the statements after a static return too)
        pair = [m.state[at + ti.static(min(step, 0))], m.state[at + ti.static(max(step, 0))]]
        start = ti.static(step % width)
        return ti.Vector(
            [pair[(start + n) // width][(start + n) % width] for n in ti.static(range(width))]
        )


@ti.func
def _neighbour(m: ti.template(), axis: ti.template(), magnetic: ti.template(), here, beside):
    if ti.static(axis == 2):
        return _along_lanes(m, here, 1 if magnetic else -1)
    else:  # noqa: RET505
        return m.state[beside]


@ti.func
def _absorb(m: ti.template(), at, slope, decay, feed):
    """The CPML recursion."""
    psi = decay * m.state[at] + feed * slope
    m.state[at] = psi
    return slope + psi


@ti.func
def update_row(m: ti.template(), row, part, magnetic: ti.template(), first, stride):
    """Half a step: H from forward differences of E, or E from backward differences of H."""
    s, slopes = ti.static(m.stencil, m.stencil.slopes(magnetic))
    entry = t.HEADER + row * t.DESCRIPTOR
    pitch, vectors, cells = m.lookup[t.PITCH], m.lookup[t.VECTORS], m.lookup[t.CELLS]
    low, high, turn = m.lookup[t.LOW_LAYER], m.lookup[t.HIGH_LAYER], m.lookup[t.LANE_TURN]
    lanes = m.lookup[t.LANE_NUMBERS] + magnetic * (3 * vectors + 1)
    own = part * m.lookup[t.PART]
    other, handed = m.lookup[t.PART] - 2 * own, 2 * part - 1
    base = m.lookup[entry + t.BASE] + own
    beside = [m.lookup[entry + t.BESIDE + 2 * magnetic + a] + own for a in ti.static(range(2))]
    psi = [m.lookup[entry + t.PSI + a] for a in ti.static(range(3))]
    gain = [m.lookup[entry + t.GAIN + c] for c in ti.static(range(3))]
    at = [m.lookup[entry + t.NUMBERS + a] + magnetic * t.AXIS_NUMBERS for a in ti.static(range(2))]
    metric = [m.numbers[at[a] + t.METRIC] for a in ti.static(range(2))]
    seam = ti.select(turn < 0, -1, magnetic * ti.raw_div(cells - 1, s.width))

    for n in range(share(vectors, first, stride)):
        v = first + n * stride
        old = [
            m.state[base + ti.static(s.slot(c)) * pitch + v] for c in ti.static(s.targets(magnetic))
        ]
        source = [ti.static(s.slot(pair[1])) * pitch + v for pair in ti.static(slopes)]
        slope = [
            _neighbour(m, pair[0], magnetic, base + source[q], beside[pair[0] % 2] + source[q])
            - m.state[base + source[q]]
            for q, pair in ti.static(enumerate(slopes))
        ]
        for axis in ti.static(s.axes):
            along = ti.static(s.slopes_along(magnetic, axis))
            kept = ti.static(magnetic * s.psi_count(axis))
            if ti.static(axis < 2):
                if ti.static(s.parts == 2):
                    cos, sin = m.numbers[at[axis] + t.COS], handed * m.numbers[at[axis] + t.SIN]
                    if sin != 0 or cos != 1:
                        for q in ti.static(along):
                            far = beside[axis] + source[q]
                            slope[q] += (cos - 1) * m.state[far] + sin * m.state[far + other]
                for q in ti.static(along):
                    slope[q] *= metric[axis]
                if psi[axis] >= 0:
                    decay, feed = m.numbers[at[axis] + t.DECAY], m.numbers[at[axis] + t.FEED]
                    for k, q in ti.static(enumerate(along)):
                        memory = psi[axis] + own + (kept + k) * vectors + v
                        slope[q] = _absorb(m, memory, slope[q], decay, feed)
            else:
                if v == seam:
                    for q in ti.static(along):
                        end = (base + source[q] - v) * s.width + (1 - magnetic) * (cells - 1)
                        value = m.numbers[turn] * m.words[end]
                        if ti.static(s.parts == 2):
                            twist = (2 * magnetic - 1) * handed * m.numbers[turn + 1]
                            value += twist * m.words[end + other * s.width]
                        slope[q] += value * m.table[lanes + 3 * vectors]
                for q in ti.static(along):
                    slope[q] *= m.table[lanes + v]
                if v < low or v >= high:
                    place = psi[2] + own + ti.select(v < low, v, v - high + low)
                    decays, feeds = m.table[lanes + vectors + v], m.table[lanes + 2 * vectors + v]
                    for k, q in ti.static(enumerate(along)):
                        memory = place + (kept + k) * (low + vectors - high)
                        slope[q] = _absorb(m, memory, slope[q], decays, feeds)
        for k, c in ti.static(enumerate(s.targets(magnetic))):
            terms = ti.static(s.curl(c))
            if ti.static(len(terms) > 0):
                # No -x and no -=: Taichi cannot negate a vector.
                curl = slope[terms[0][0]]
                if ti.static(len(terms) > 1):
                    curl = curl - slope[terms[1][0]]
                if ti.static(not magnetic):
                    curl *= m.table[gain[c] + v]
                old[k] = old[k] - curl if ti.static(terms[0][1] > 0) else old[k] + curl
        for k, c in ti.static(enumerate(s.targets(magnetic))):
            m.state[base + ti.static(s.slot(c)) * pitch + v] = old[k]


@ti.func
def measure_row(m: ti.template(), row, first, stride):
    """The sum of eps·E² + H² over a row, and the largest square of any field on it."""
    s = ti.static(m.stencil)
    entry = t.HEADER + row * t.DESCRIPTOR
    total, peak = m.state[0], m.state[0]  # the row of zeros
    for part in range(s.parts):
        base = m.lookup[entry + t.BASE] + part * m.lookup[t.PART]
        for n in range(share(m.lookup[t.VECTORS], first, stride)):
            v = first + n * stride
            for c in ti.static(s.components):
                field = m.state[base + ti.static(s.slot(c)) * m.lookup[t.PITCH] + v]
                square = field * field
                peak = ti.max(peak, square)
                if ti.static(c < 3):  # where the gain is zero, so is the field
                    square /= m.table[m.lookup[entry + t.GAIN + c] + v] + 1e-20
                total += square
    if ti.static(s.width == 1):
        return total, peak
    else:  # noqa: RET505
        return total.sum(), peak.max()
