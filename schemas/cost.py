"""What a solve costs on this engine and this machine.

The constants are fitted to `python -m benchmarks.speed.solver_only estimates`.
"""

import math

from yeeflow.schemas.grid import Grid
from yeeflow.schemas.machine import core_speed, simd_width, solver_threads
from yeeflow.schemas.rows import line_pieces, line_pitch, pml_vectors, row_order, step_work
from yeeflow.schemas.wire import Simulation
from yeeflow.schemas.workload import CHECKS_PER_DOUBLING, Workload, check_steps

IDLE_BYTES = 175e6  # Python, NumPy, Taichi and a compiled kernel
# The range, over the best guess. It leans upward: other work, even our own start, only slows a run.
LOW, HIGH = 0.72, 2.15

# Seconds on one core.
VECTOR_S = 9.3e-9  # eight cells of six components
VECTOR_SHARES = {1: 0.15, 2: 0.2, 3: 0.4, 4: 0.55}  # of that, where fewer components are stored
POLE_S = 0.35e-9  # one pole, or conduction, on one sample
TAP_S = 4e-9  # a dipole, or a term at an interface
SAMPLE_S = 4e-9  # a monitor's point, each time it is sampled
PRODUCT_S = 0.09e-9  # and for each frequency
FINISH_S = 8e-9  # a monitor's point and frequency, once
STORE_S = 1.5e-9  # a byte of snapshots
CHECK_S = 0.45e-3  # a check of the stop rule, and the same again for each monitor
COMPLEX_COST = 2.4  # over real fields: two parts, in the same cache

# A step on an H100. Lesser cards take up to GPU_SPREAD times as long.
GPU_CELL_S, GPU_STEP_S, GPU_SPREAD = 33e-12, 110e-6, 12.0


def memory_bytes(sim: Simulation, grid: Grid) -> int:
    """Peak memory of the solver process on a CPU. A GPU needs about as much of its own."""
    work, lanes = Workload.of(sim, grid), simd_width()
    order = row_order(grid, lanes)
    rows = grid.sample_shape[order[0]] * grid.sample_shape[order[1]]
    pitch = line_pitch(grid.sample_shape[order[2]], lanes, lanes)
    psi_words = (2 if work.components < 6 else 4) * lanes * pml_vectors(grid, order, lanes)
    state_words = work.parts * (rows * (work.components * pitch + psi_words) + 2 * work.poles)
    gain_words = min(work.shaped_cells, grid.num_cells) * work.components / 2
    table_bytes = 4 * gain_words + 100 * rows + 60 * work.taps
    closing = (work.phasors - work.wide_phasors) / 4  # a few channels at a time
    phasors = 2 * work.wide_phasors + closing + work.stored_phasors
    monitor_bytes = 8 * phasors + 4 * work.buffered + work.raw_bytes
    return round(
        IDLE_BYTES + 4 * state_words + table_bytes + monitor_bytes + 2000 * len(sim.sources)
    )


def solve_seconds(sim: Simulation, grid: Grid, device: str = "cpu") -> tuple[float, float]:
    """Low and high time of stepping to the cap and finishing the monitors, without start-up."""
    work, steps = Workload.of(sim, grid), grid.n_steps
    even = steps / check_steps(sim, grid)
    checks = min(even, CHECKS_PER_DOUBLING * (1 + math.log2(1 + even / CHECKS_PER_DOUBLING))) + 6
    serial_s = (
        work.samples
        * work.parts
        * (SAMPLE_S * work.points + PRODUCT_S * work.phasors / _blas_speedup())
        + FINISH_S * work.phasors
        + STORE_S * work.raw_bytes
        + CHECK_S * checks * (1 + len(sim.monitors))
    ) / core_speed()
    if device != "cpu":
        best_s = serial_s + steps * max(GPU_STEP_S, GPU_CELL_S * work.cells * work.components / 6)
        return best_s * LOW, best_s * GPU_SPREAD
    vectors = step_work(grid, row_order(grid, 8), 8) * VECTOR_SHARES.get(work.components, 1.0)
    step_s = (COMPLEX_COST if grid.complex else 1) * (
        VECTOR_S * vectors + POLE_S * (work.poles + work.lossy) + TAP_S * work.taps
    )
    best_s = serial_s + steps * step_s / core_speed() / _speedup(grid, work)
    return best_s * LOW, best_s * HIGH


def _speedup(grid: Grid, work: Workload) -> float:
    """Threads share out strips of rows, so thin and small grids use only some."""
    order = row_order(grid, 8)
    rows = max(grid.shape[order[0]], line_pieces(grid, order))
    strips = min(rows / 2, 4 * work.components * work.cells / 250e3)
    return float(max(1, min(solver_threads(), strips)) ** 0.88)


def _blas_speedup() -> float:
    return float(min(solver_threads(), 8) ** 0.7)
