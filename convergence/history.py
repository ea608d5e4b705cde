"""What the planner is given, and what it may ask for."""

from dataclasses import astuple, dataclass

import numpy as np

from yeeflow.convergence.costs import Cost, predicted_cost
from yeeflow.convergence.error_budget import (
    Tolerance,
)
from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.trials import Trial
from yeeflow.photonics.metrics.base import Metric


@dataclass(frozen=True)
class History:
    metric: Metric
    tolerance: Tolerance
    trials: tuple[Trial, ...] = ()

    def cost(self, knobs: Knobs) -> Cost:
        """Judged by the trial that is most alike."""

        def distance(trial: Trial) -> list[int]:
            level, *repairs = map(abs, np.subtract(astuple(knobs), astuple(trial.knobs)))
            return [sum(repairs), level]

        return predicted_cost(self.trials, min(self.trials, key=distance), knobs)


@dataclass(frozen=True)
class Budget:
    """What is left to spend."""

    seconds: float
    memory_bytes: float

    def covers(self, cost: Cost) -> bool:
        return cost.seconds <= self.seconds and cost.memory_bytes <= self.memory_bytes


@dataclass(frozen=True)
class NextRun:
    knobs: Knobs
    purpose: str
