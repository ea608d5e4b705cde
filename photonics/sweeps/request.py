"""What a sweep is asked to do, checked before anything runs."""

import contextlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from yeeflow.photonics.metrics.base import Metric
from yeeflow.photonics.metrics.loading import MetricLike, load_metric
from yeeflow.photonics.scene.recognition import AnySpec
from yeeflow.photonics.sweeps import design
from yeeflow.photonics.sweeps.design import Choices, Goal, Point, Range, Sampling, Value
from yeeflow.photonics.sweeps.record import COLUMNS, Row, Sweep
from yeeflow.photonics.sweeps.variables import Family, Subject, in_units
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.spec import parse

MAX_METRICS = 20
LONE_METRIC = "value"
Metrics = Mapping[str, MetricLike] | MetricLike

_FIXES = {
    "vary": 'Give each name a list of values, or {"from": 1, "to": 2, "points": 5}.',
    "sampling": 'Use "grid", "zip" or "latin_hypercube".',
    "goal": design.GOAL_FIX,
}


class _Arguments(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    vary: Annotated[
        dict[Annotated[str, Field(max_length=120)], Choices],
        Field(min_length=1, max_length=design.MAX_VARIABLES),
    ]
    sampling: Sampling
    points: Annotated[int, Field(ge=2)] | None
    goal: Goal | None
    budget_points: Annotated[int, Field(ge=0)]


@dataclass(frozen=True)
class Request:
    family: Family
    points: list[Point]
    metrics: dict[str, Metric]
    goal: Goal | None  # for the first metric
    budget_points: int

    def empty_table(self) -> Sweep:
        declared = {name: metric.model_dump(mode="json") for name, metric in self.metrics.items()}
        return Sweep(subject=self.family.identity, variables=self.family.units, metrics=declared)

    def rows_after(self, earlier: Sweep) -> list[Row]:
        """Earlier points are measured again too: a function or the solver may have changed."""
        rows = [Row(point=row.point, at=row.at, sought=row.sought) for row in earlier.rows]
        known = {frozenset(row.at.items()) for row in rows}
        new = [at for at in self.points if frozenset(at.items()) not in known]
        design.check_count(len(rows) + len(new))
        first = rows[-1].point + 1 if rows else 0
        return rows + [Row(point=number, at=at) for number, at in enumerate(new, first)]


def checked_request(
    spec: AnySpec | Subject,
    vary: Mapping[str, Any],
    metrics: Metrics,
    sampling: str = "grid",
    points: int | None = None,
    goal: str | float | None = None,
    budget_points: int = design.DEFAULT_BUDGET_POINTS,
) -> Request:
    if isinstance(vary, Mapping):
        vary = {name: _plain(choices) for name, choices in vary.items()}
    asked = _read(
        vary=vary, sampling=sampling, points=points, goal=goal, budget_points=budget_points
    )
    count = design.count_points(asked.vary, asked.sampling, asked.points)
    budget_points = 0 if asked.goal is None else asked.budget_points
    design.check_count(count + budget_points)
    examples = {name: c.start if isinstance(c, Range) else c[0] for name, c in asked.vary.items()}
    family, named = Family.of(spec, examples), _named(metrics)
    names = [*asked.vary, *named, *(f"{name}_{axis}" for name in named for axis in ("f", "index"))]
    if taken := [name for name in names if name in COLUMNS or names.count(name) > 1]:
        message = f"The table would have two columns named {taken[0]}."
        fix = f"Rename the metric, or vary the parameter as parameters.{taken[0]}."
        raise YeeflowError("invalid-argument", message, fix, path="metrics")
    numeric = {name: _in_units(name, c, family.units[name]) for name, c in asked.vary.items()}
    chosen = design.points_of(numeric, asked.sampling, count)
    return Request(family, chosen, named, asked.goal, budget_points)


def _plain(choices: Any) -> Any:
    """NumPy's arrays and Python's ranges as lists, unless they are far too long."""
    if hasattr(choices, "tolist") or isinstance(choices, range | tuple | list):
        design.check_count(getattr(choices, "size", None) or len(choices))
        listed = choices.tolist() if hasattr(choices, "tolist") else choices
        if isinstance(listed, range | tuple | list):
            return [each.item() if hasattr(each, "item") else each for each in listed]
    return choices


def _read(**arguments: Any) -> _Arguments:
    try:
        return _Arguments.model_validate(arguments)
    except ValidationError as error:
        # Of a union's members, the one that got furthest is the one that was meant.
        first = max(error.errors(), key=lambda each: len(each["loc"]))
        name = str(first["loc"][0])
        place = ".".join(map(str, first["loc"][: 1 + (name == "vary")]))[:200]
        key = f"{first['loc'][3]}: " if first["loc"][2:3] == ("Range",) and first["loc"][3:] else ""
        message = f"{place} cannot take {first['input']!r:.100}: {key:.80}{first['msg']}."
        raise YeeflowError("invalid-argument", message, _FIXES.get(name), path=name) from None


def _in_units(name: str, choices: Choices, unit: str) -> Choices:
    if not isinstance(choices, Range):
        return [in_units(name, value, unit) for value in choices]
    ends: list[Value] = [in_units(name, end, unit) for end in (choices.start, choices.stop)]
    if any(isinstance(end, str) for end in ends):
        message = f"vary: {name} has no unit, so its range needs plain numbers, not {ends}."
        raise YeeflowError("invalid-argument", message, _FIXES["vary"], path="vary")
    return choices.model_copy(update={"start": ends[0], "stop": ends[1]})


def _named(metrics: Metrics) -> dict[str, Metric]:
    given: Any = metrics
    if not (isinstance(metrics, Metric) or callable(metrics)):
        with contextlib.suppress(YeeflowError):  # load_metric words the refusal
            given = parse(metrics)
    if not isinstance(given, Mapping) or isinstance(given.get("kind"), str):
        return {LONE_METRIC: load_metric(given)}
    bad = [name for name in given if not re.fullmatch(r"[A-Za-z]\w{0,39}", str(name))]
    if bad or not 0 < len(given) <= MAX_METRICS:
        message = f"A metric cannot be named {bad[0]!r:.80}." if bad else f"{len(given)} metrics."
        fix = (
            f"Give 1 to {MAX_METRICS} metrics, each named by a letter and then letters, digits, _."
        )
        raise YeeflowError("invalid-argument", message, fix, path="metrics")
    return {name: load_metric(metric) for name, metric in given.items()}
