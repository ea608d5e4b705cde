"""What a user may ask to vary, and the points that follow from it."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictFloat, StrictInt, StrictStr

from yeeflow.schemas.issues import YeeflowError

MAX_POINTS = 1000
MAX_VARIABLES = 12
DEFAULT_BUDGET_POINTS = 8
LATIN_POINTS_PER_VARIABLE = 10

Value = StrictBool | StrictInt | StrictFloat | Annotated[StrictStr, Field(max_length=100)]
Point = dict[str, Value]
Sampling = Literal["grid", "zip", "latin_hypercube"]
Goal = Literal["min", "max"] | StrictFloat
GOAL_FIX = 'Use "min", "max" or the number to reach.'


class Range(BaseModel):
    """Evenly spaced, both ends included."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    start: float | str = Field(alias="from")
    stop: float | str = Field(alias="to")
    points: Annotated[int, Field(ge=2)] = 5

    def __len__(self) -> int:
        return min(self.points, 10**12)

    def at(self, fractions: Sequence[float]) -> list[Value]:
        start, stop = float(self.start), float(self.stop)
        return [tidy(start + (stop - start) * fraction, stop - start) for fraction in fractions]


Choices = Range | Annotated[list[Value], Field(min_length=1)]


def tidy(number: float, span: float) -> float:
    """Without rounding noise, so that ranges which overlap give the very same points."""
    return round(float(number), 10 - math.floor(math.log10(abs(span) or 1))) + 0.0


def check_count(points: int) -> None:
    if points > MAX_POINTS:
        message = f"The sweep would hold {points:,} points; the limit is {MAX_POINTS:,}."
        raise YeeflowError("sweep-too-large", message, path="vary")


def count_points(vary: Mapping[str, Choices], sampling: Sampling, points: int | None) -> int:
    if sampling == "latin_hypercube":
        return points or LATIN_POINTS_PER_VARIABLE * len(vary)
    if points is not None:
        message = f"points is for a Latin hypercube, but sampling is {sampling!r}."
        fix = 'Set sampling to "latin_hypercube", or put "points" in each range.'
        raise YeeflowError("invalid-argument", message, fix, path="points")
    lengths = [len(choices) for choices in vary.values()]
    if sampling == "zip" and len(set(lengths)) > 1:
        message = f"With sampling 'zip', all lists need one length, not {lengths}."
        raise YeeflowError("invalid-argument", message, "Make them equally long.", path="vary")
    return lengths[0] if sampling == "zip" else math.prod(lengths)


def points_of(vary: Mapping[str, Choices], sampling: Sampling, count: int) -> list[Point]:
    """The ends of the ranges must be numbers by now. The same request gives the same points."""
    if sampling == "latin_hypercube":
        columns = list(map(_latin_column, vary.values(), _latin_ranks(len(vary), count)))
    else:
        columns = [_listed(choices) for choices in vary.values()]
    rows = itertools.product(*columns) if sampling == "grid" else zip(*columns, strict=True)
    return [dict(zip(vary, row, strict=True)) for row in dict.fromkeys(rows)]


def _listed(choices: Choices) -> list[Value]:
    if isinstance(choices, Range):
        return choices.at(np.linspace(0, 1, choices.points).tolist())
    return choices


def _latin_ranks(variables: int, count: int) -> list[list[int]]:
    from scipy.stats import qmc

    spread = "random-cd" if variables > 1 and 2 < count <= 200 else None
    sample = qmc.LatinHypercube(variables, scramble=False, optimization=spread, seed=0)
    return list((sample.random(count).T * count).astype(int).tolist())


def _latin_column(choices: Choices, ranks: list[int]) -> list[Value]:
    """The outer points lie on the ends of a range, so that the emulator covers all of it."""
    if isinstance(choices, Range):
        return choices.at([rank / (len(ranks) - 1) for rank in ranks])
    return [choices[rank * len(choices) // len(ranks)] for rank in ranks]
