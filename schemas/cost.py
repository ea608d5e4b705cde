"""What a solve costs on this engine and this machine."""

from yeeflow.schemas.grid import Grid
from yeeflow.schemas.wire import Simulation


def memory_bytes(sim: Simulation, grid: Grid) -> int:
    """Peak memory of the solver process."""
    return 300_000_000 + 40 * grid.num_cells


def solve_seconds(sim: Simulation, grid: Grid, device: str = "cpu") -> tuple[float, float]:
    """Low and high wall time of a solve that runs to its step cap, set-up included."""
    seconds = 0.1 + grid.num_cells * grid.n_steps / 5e8
    return seconds / 1.7, seconds * 1.7
