"""How much field a row holds."""

import taichi as ti

from yeeflow.solver import tables as t
from yeeflow.solver.kernels.row import first_vector, within


@ti.func
def measure_row(m: ti.template(), row, thread, stride):
    """The sum of eps·E² + H² over a row, and the largest square of any field on it."""
    s = ti.static(m.stencil)
    entry = t.HEADER + row * t.DESCRIPTOR
    total, peak = m.state[0], m.state[0]  # the row of zeros
    for part in range(s.parts):
        base = m.lookup[entry + t.BASE] + part * m.lookup[t.PART]
        v = first_vector(m, entry, thread)
        while within(m, entry, v):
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
