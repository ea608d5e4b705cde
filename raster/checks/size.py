"""Jobs that no machine could run. Memory is checked when a run starts."""

import math
from collections.abc import Iterator

from yeeflow.raster.checks.refusal import refusal
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.issues import Issue
from yeeflow.schemas.limits import MAX_STATE_WORDS, MAX_STEPS
from yeeflow.schemas.wire import Simulation

WORDS_PER_CELL = 7  # six fields, and room for coefficients and absorbing layers


def issues(sim: Simulation, grid: Grid) -> Iterator[Issue]:
    most_cells = MAX_STATE_WORDS // (WORDS_PER_CELL * (1 + grid.complex))
    if (cells := math.prod(grid.sample_shape)) > most_cells:
        yield refusal(
            "grid",
            f"has {cells:,} cells; the solver holds at most {most_cells:,}",
            "Raise dl_um, grade the mesh, shrink size_um or use symmetry.",
        )
    if grid.n_steps > MAX_STEPS:
        yield refusal(
            "run.run_time_s",
            f"is {sim.run.run_time_s} s, or {grid.n_steps:.3g} steps; the limit is {MAX_STEPS:,}",
            "Give the time in seconds: optical runs last about 1e-13 to 1e-11 s.",
        )
