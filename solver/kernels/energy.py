"""How much field a row holds."""

import taichi as ti

from yeeflow.solver import tables as t
from yeeflow.solver.kernels.row import field_at


@ti.func
def measure_row(m: ti.template(), row, thread, stride):
    """The sum of eps·E² + H² over a row, and the largest square of any field on it."""
    s = ti.static(m.stencil)
    entry = t.HEADER + row * t.DESCRIPTOR
    total, peak = m.state[0], m.state[0]  # the row of zeros
    magnetic = ti.bit_cast(m.lookup[t.UNIT_METRIC], ti.f32) ** 2
    for part in range(s.parts):
        base = m.lookup[entry + t.BASE] + part * m.lookup[t.PART]
        v = m.lookup[entry + t.FIRST] + thread
        while v < m.lookup[entry + t.END]:
            for c in ti.static(s.components):
                field = m.state[field_at(m, m.lookup[t.PITCH], base, ti.static(s.slot(c)), v)]
                square = field * field
                peak = ti.max(peak, square if ti.static(c < 3) else square * magnetic)
                if ti.static(c < 3):  # where the gain is zero, so is the field
                    square /= m.table[m.lookup[entry + t.GAIN + c] + v] + 1e-20
                total += square
            v += stride
    if ti.static(s.width == 1):
        return total * magnetic, peak
    else:  # noqa: RET505
        return total.sum() * magnetic, peak.max()
