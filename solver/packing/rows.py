"""Fills in the header and the row descriptors: neighbours, metrics and PML memory."""

import numpy as np

from yeeflow.schemas.arrays import Bools, Floats, Ints
from yeeflow.schemas.rows import lane_layers
from yeeflow.solver import tables as t
from yeeflow.solver.packing.faces import Layers, derivative_numbers
from yeeflow.solver.packing.layout import Layout
from yeeflow.solver.packing.program import Program

OFFSETS = (0.0, 0.5)  # where the differences of the E and of the H half step are centred


def pack_rows(program: Program, layers: Layers) -> None:
    layout, width = program.layout, program.layout.stencil.width
    vectors = -(-layout.shape[2] // width)
    program.header[[t.PITCH, t.VECTORS, t.CELLS]] = layout.pitch // width, vectors, layout.shape[2]
    lines, span = np.arange(layout.lines), layout.piece_cells // width
    firsts = span * np.arange(layout.pieces)
    program.descriptors[..., t.FIRST] = firsts
    program.descriptors[..., t.END] = np.minimum(firsts + span, vectors)
    program.describe_lines(t.BASE, (lines + 1) * (layout.line_words // width))
    for a, places in enumerate(np.divmod(lines, layout.shape[1])):
        _pack_row_axis(program, layers, a, places)
    _pack_lane_axis(program, layers)


def _numbers(layout: Layout, layers: Layers, a: int, magnetic: int) -> Floats:
    numbers = derivative_numbers(layout.axes[a], OFFSETS[magnetic], layout.grid.dt_s, layers)
    numbers[t.METRIC] /= layout.unit_metric
    return numbers


def _pack_row_axis(program: Program, layers: Layers, a: int, places: Ints) -> None:
    layout = program.layout
    axis, lines_apart = layout.axes[a], layout.shape[1] if a == 0 else 1
    numbers = np.zeros((axis.samples, 2, t.AXIS_NUMBERS))
    numbers[..., t.COS] = 1
    for magnetic, (step, seam) in enumerate([(-1, 0), (1, axis.samples - 1)]):
        numbers[:, magnetic, :3] = _numbers(layout, layers, a, magnetic).T
        phase = step * axis.bloch_phase
        numbers[seam, magnetic, [t.COS, t.SIN]] = np.cos(phase), np.sin(phase)
        beside = np.arange(layout.lines) + ((places + step) % axis.samples - places) * lines_apart
        beside = np.where((places != seam) | axis.wraps, beside, -1)
        starts = (beside + 1) * (layout.line_words // layout.stencil.width)
        program.describe_lines(t.BESIDE + 2 * magnetic + a, starts)
    program.describe_lines(t.NUMBERS + a, program.table.add(numbers) + places * numbers[0].size)
    absorbing = np.any(numbers[..., t.FEED] != 0, axis=1)
    absorbing[0] |= layout.stencil.even and axis.magnetic_low_wall  # its cell is half as wide
    _reserve_psi(program, a, absorbing[places], int(program.header[t.VECTORS]))


def _pack_lane_axis(program: Program, layers: Layers) -> None:
    layout, header = program.layout, program.header
    axis, width, vectors = layout.axes[2], layout.stencil.width, int(header[t.VECTORS])
    pieces = []
    for magnetic, seam in enumerate((0, axis.samples - 1)):
        numbers = _numbers(layout, layers, 2, magnetic)
        pieces.append(np.pad(numbers, [(0, 0), (0, vectors * width - axis.samples)]).ravel())
        pieces.append((np.arange(width) == seam % width) * numbers[0, seam])
    header[t.LANE_NUMBERS] = program.table.add(np.concatenate(pieces)) // width
    phase = axis.bloch_phase
    header[t.LANE_TURN] = program.table.add([np.cos(phase), np.sin(phase)]) if axis.wraps else -1
    low, high = lane_layers(axis, width)
    low = max(low, layout.stencil.even and axis.magnetic_low_wall)
    high = max(low, high)
    header[[t.LOW_LAYER, t.HIGH_LAYER]] = low, high
    _reserve_psi(program, 2, np.ones(layout.lines, bool), low + vectors - high)


def _reserve_psi(program: Program, a: int, needed: Bools, vectors: int) -> None:
    stencil = program.layout.stencil
    per_line = 2 * stencil.psi_count(a) * vectors
    start = program.state.reserve(int(needed.sum()) * per_line * stencil.width) // stencil.width
    starts = start + (needed.cumsum() - 1) * per_line
    program.describe_lines(t.PSI + a, np.where(needed, starts, -1))
