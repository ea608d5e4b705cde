"""What the emulator says of a sweep."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from yeeflow.photonics.sweeps.design import GOAL_FIX, MAX_POINTS, Goal, Point, Value
from yeeflow.photonics.sweeps.predicted import Predicted, Prediction
from yeeflow.photonics.sweeps.record import STAIRCASED, Sweep
from yeeflow.photonics.sweeps.samples import Samples
from yeeflow.schemas.issues import YeeflowError

TRUSTED_COVERAGE = 0.8
MESH_CAVEAT = (
    "The band is that of a fresh solve at the sweep's numerics. It leaves out the mesh error, "
    "which run_convergence gives, and features narrower than the gaps between points."
)
_ASKED: TypeAdapter[tuple[list[Point], Goal | None]] = TypeAdapter(
    tuple[Annotated[list[Point], Field(max_length=MAX_POINTS)], Goal | None],
    config=ConfigDict(allow_inf_nan=False, defer_build=True),
)
_FIXES = {
    "at": f"Give up to {MAX_POINTS} points, each with a value for every name.",
    "goal": GOAL_FIX,
}


def predict(
    sweep: Sweep,
    at: Sequence[Mapping[str, Value]] = (),
    metric: str | None = None,
    freq_hz: float | None = None,
    goal: Goal | None = None,
) -> Prediction:
    try:
        at, goal = _ASKED.validate_python((at, goal))
    except ValidationError as error:
        first = error.errors()[0]
        name = ("at", "goal")[int(first["loc"][0])]
        message = f"{name} cannot take {first['input']!r:.100}."
        raise YeeflowError("invalid-argument", message, _FIXES[name], path=name) from None
    samples = Samples.of(sweep, metric, freq_hz)
    samples.check_enough()
    asked = [samples.inside(point) for point in at]

    from yeeflow.photonics.sweeps import search  # scikit-learn takes a second to load
    from yeeflow.photonics.sweeps.emulator import Emulator

    emulator = Emulator.fit(samples.cube, samples.y)

    def predicted(point: Point) -> Predicted:
        mean, sigma = emulator.predict(samples.place_of(point)[None])
        return Predicted(at=point, value=mean[0], two_sigma=float(f"{2 * sigma[0]:.3g}"))

    keys: dict[str, Any] = {
        "coverage": round(emulator.held_out_coverage(samples.cube, samples.y), 3),
        "best": None if goal is None else predicted(search.predicted_best(samples, emulator, goal)),
    }
    return Prediction(
        **keys,
        metric=samples.metric,
        unit=sweep.unit_of(samples.metric) or "1",
        units=sweep.variables,
        ranges=samples.ranges,
        points=len(samples.rows),
        predictions=[predicted(point) for point in asked],
        next_point=search.next_point(samples, emulator, goal),
        interpretation=" ".join([*_findings(samples, goal, **keys), MESH_CAVEAT]),
    )


def _findings(
    samples: Samples, goal: Goal | None, coverage: float, best: Predicted | None
) -> list[str]:
    found = []
    if best:
        value = f"{samples.metric} = {best.value:.5g} ± {best.two_sigma:.2g}"
        found.append(f"The best point is {samples.sweep.words_for(best.at)}, with {value}.")
        if isinstance(goal, int | float) and abs(best.value - goal) > best.two_sigma:
            found.append(f"That is not {goal:g}: the swept range does not seem to reach it.")
        ranges = samples.ranges
        if edges := [name for name in ranges if best.at[name] in ranges[name]]:
            found.append(f"It lies at the end of the range of {', '.join(edges)}.")
    found.append(f"The 2σ band held {coverage:.0%} of {len(samples.rows)} held-out points.")
    if coverage < TRUSTED_COVERAGE:
        found.append("That is too few to rely on it: add points.")
    if missing := len(samples.sweep.rows) - len(samples.rows):
        found.append(f"{missing} failed points are left out.")
    if warned := sum(row.warning is not None for row in samples.rows):
        found.append(f"{warned} points carry a warning in the table.")
    if any(STAIRCASED in (row.warning or "") for row in samples.rows):
        found.append(f"The band may not hold: {STAIRCASED}")
    return found
