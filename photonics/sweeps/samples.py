"""One number for each finished point of a sweep, and the box that those points span."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from yeeflow.photonics.metrics.spectrum import FREQUENCY_MATCH
from yeeflow.photonics.scene.problems import choices
from yeeflow.photonics.sweeps.design import Goal, Point, Value
from yeeflow.photonics.sweeps.record import Reading, Row, Sweep
from yeeflow.photonics.sweeps.variables import in_units
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.issues import YeeflowError

STEPS_PER_RANGE = 10_000  # a point that we name is rounded to about this


def loss(values: Floats, goal: Goal) -> Floats:
    return values if goal == "min" else -values if goal == "max" else np.abs(values - goal)


@dataclass(frozen=True)
class Samples:
    """`names` are the variables that take more than one value, and `x` has a column for each."""

    sweep: Sweep
    metric: str
    rows: list[Row]
    names: list[str]
    x: Floats
    y: Floats

    @classmethod
    def of(cls, sweep: Sweep, metric: str | None = None, freq_hz: float | None = None) -> Self:
        metric = metric_named(sweep, metric)
        rows = [row for row in sweep.rows if metric in row.readings]
        y = np.array([number_of(row.readings[metric], metric, freq_hz) for row in rows])
        names = [name for name in sweep.variables if len({row.at[name] for row in rows}) > 1]
        for name in names:
            if any(isinstance(row.at[name], str | bool) for row in rows):
                fix = "Sweep each of its values in a folder of its own."
                raise YeeflowError("cannot-emulate", f"{name} is not a number.", fix)
        x = np.array([[row.at[name] for name in names] for row in rows], float)
        return cls(sweep, metric, rows, names, x, y)

    def check_enough(self) -> None:
        needed = max(2 * len(self.names) + 1, 4)
        if len(self.rows) < needed:
            message = f"{self.metric} is known at {len(self.rows)} points; a fit needs {needed}."
            raise YeeflowError("cannot-emulate", message)
        if np.linalg.matrix_rank(self.cube - self.cube.mean(axis=0), 1e-6) < len(self.names):
            message = f"{', '.join(self.names)} change in step, so their effects cannot be parted."
            raise YeeflowError("cannot-emulate", message)

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        ends = zip(self.x.min(axis=0).tolist(), self.x.max(axis=0).tolist(), strict=True)
        return dict(zip(self.names, ends, strict=True))

    @property
    def cube(self) -> Floats:
        return self.to_cube(self.x)

    def to_cube(self, x: Floats) -> Floats:
        return np.asarray((x - self.x.min(axis=0)) / np.ptp(self.x, axis=0))

    def place_of(self, point: Point) -> Floats:
        return self.to_cube(np.array([point[name] for name in self.names], float))

    def point_at(self, place: Floats) -> Point:
        point = dict(self.rows[0].at)
        for (name, (low, high)), share in zip(self.ranges.items(), place.tolist(), strict=True):
            digits = -int(np.floor(np.log10((high - low) / STEPS_PER_RANGE)))
            point[name] = min(max(round(low + share * (high - low), digits), low), high)
        return point

    def inside(self, asked: Mapping[str, Value]) -> Point:
        """The point in the sweep's units. It is refused if the sweep does not surround it."""
        units, point = self.sweep.variables, dict(self.rows[0].at)
        if wrong := [name for name in asked if name not in units] or [
            name for name in self.names if name not in asked
        ]:
            message = f"at must give {', '.join(self.names)}; it has {list(asked)!r:.200}."
            raise YeeflowError("invalid-argument", message, choices(wrong[0], units), path="at")
        for name, given in asked.items():
            value = in_units(name, given, units[name])
            low, high = self.ranges.get(name, (point[name], point[name]))
            if not (value == low or _between(low, value, high)):
                swept = f"{low} to {high} {units[name]}".strip()
                message = f"{self.sweep.words_for({name: value})} is outside the sweep ({swept})."
                raise YeeflowError("outside-sweep", message, path="at")
            point[name] = value
        return point

    def best_row(self, goal: Goal) -> tuple[Row, float]:
        best = int(loss(self.y, goal).argmin())
        return self.rows[best], float(self.y[best])


def _between(low: Value, value: Value, high: Value) -> bool:
    if isinstance(low, str) or isinstance(value, str) or isinstance(high, str):
        return False
    return low <= value <= high


def metric_named(sweep: Sweep, metric: str | None) -> str:
    if metric is not None and metric not in sweep.metrics:
        message = f"The sweep has no metric named {metric[:80]!r}."
        raise YeeflowError(
            "invalid-argument", message, choices(metric, sweep.metrics), path="metric"
        )
    return metric or next(iter(sweep.metrics))


def number_of(reading: Reading, metric: str, freq_hz: float | None) -> float:
    freqs_hz = np.array(reading.freqs_hz or [])
    if freq_hz is None and len(reading.values) == 1:
        return reading.values[0]
    if freq_hz is None or len(freqs_hz) != len(reading.values):
        message = f"{metric} has {len(reading.values)} values at each point, and one is needed."
        fix = "Pick one with freq_hz; for a goal of run_sweep, in the metric itself."
        if freq_hz is not None:
            message, fix = f"{metric} is not a spectrum.", "Leave freq_hz out."
        raise YeeflowError("invalid-argument", message, fix, path="freq_hz")
    nearest = int(np.abs(freqs_hz - freq_hz).argmin())
    if not abs(freqs_hz[nearest] - freq_hz) <= FREQUENCY_MATCH * freq_hz:
        message = f"freq_hz is {freq_hz:.6g}, at which {metric} was not recorded."
        fix = f"The nearest is {freqs_hz[nearest]:.9g}."
        raise YeeflowError("invalid-argument", message, fix, path="freq_hz")
    return reading.values[nearest]
