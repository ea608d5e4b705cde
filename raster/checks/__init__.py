"""The `engine` stage: whether the solver can run a Simulation and get it right."""

from collections.abc import Iterator

import numpy as np

from yeeflow.raster.checks import monitors, pinned, planes, size, stability, tfsf
from yeeflow.raster.checks.refusal import refusal
from yeeflow.schemas.checks.advisories import truncation_issues
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.issues import Issue, abridged
from yeeflow.schemas.wire import Simulation

__all__ = ["engine_issues"]


def engine_issues(sim: Simulation) -> list[Issue]:
    grid = Grid.of(sim)
    if too_large := list(size.issues(sim, grid)):
        return too_large  # the other rules sample planes of the grid
    return abridged(_issues(sim, grid)) + truncation_issues(sim)


def _issues(sim: Simulation, grid: Grid) -> Iterator[Issue]:
    for rules in (stability, monitors, planes, tfsf, pinned):
        try:
            with np.errstate(over="raise", invalid="raise"):
                yield from rules.issues(sim, grid)
        except ArithmeticError:
            yield refusal(
                "The spec",
                "holds a number too large or too small to compute with",
                "Give lengths in µm, times in seconds and frequencies in hertz.",
            )
