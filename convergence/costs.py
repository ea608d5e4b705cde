"""What a run that a study has not made yet would cost, judged by those it has."""

from collections.abc import Sequence
from dataclasses import dataclass

from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.trials import Trial
from yeeflow.schemas.cost import memory_bytes
from yeeflow.schemas.grid import Grid

OVERHEAD_S = 0.5  # of each run's flow
SOLVER_BYTES = 4e8  # at most this much of a run's memory does not grow with the mesh
CAUTION = 1.25  # a larger mesh fits the caches less well


@dataclass(frozen=True)
class Cost:
    dl_um: float
    seconds: float
    memory_bytes: float


def predicted_cost(trials: Sequence[Trial], like: Trial, knobs: Knobs) -> Cost:
    """The cost of `knobs`, scaled from a trial without building a Simulation of that size."""
    grid = Grid.of(like.sim)
    finer = knobs.level / like.knobs.level
    growth = finer ** len(grid.varying)
    added = (knobs.layers - like.knobs.layers) + (knobs.distance - like.knobs.distance)
    growth *= 1.25 ** (added * sum(axis.layers > 0 for axis in grid.axes))
    longer = (1.3 if like.decayed else 2.0) ** (knobs.run_time - like.knobs.run_time)
    per_cell_step_s = min(trial.stepping_s / max(trial.cell_steps, 1) for trial in trials)
    per_cell_s = min(trial.setup_s / trial.cells for trial in trials)
    work_s = per_cell_step_s * like.cell_steps * finer * longer + per_cell_s * like.cells
    memory = (
        SOLVER_BYTES + max(memory_bytes(like.sim, grid) - SOLVER_BYTES, 50 * like.cells) * growth
    )
    return Cost(like.cell_um / finer, OVERHEAD_S + CAUTION * growth * work_s, memory)
