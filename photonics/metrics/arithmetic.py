"""Derived metrics that work value by value: `db`, `ratio` and `sum`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from yeeflow.photonics.metrics.base import Measurement
from yeeflow.photonics.metrics.derived import DerivedMetric, invalid
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.wire.base import Bool, Float, require

if TYPE_CHECKING:
    from yeeflow.photonics.metrics.loading import DeclaredMetric

MAX_TERMS = 64


class DecibelMetric(DerivedMetric):
    """10·log10 of a power ratio."""

    kind: Literal["db"] = "db"
    of: DeclaredMetric
    loss: Bool = Field(default=False, description="Turns the sign, so that a loss is positive.")
    amplitude: Bool = Field(default=False, description="20·log10, for a ratio of fields.")

    @property
    def label(self) -> str:
        return f"{'loss of ' if self.loss else ''}{self.of.label} in dB"

    def combine(self, parts: Sequence[Measurement]) -> Measurement:
        (part,) = parts
        if min(part.values) <= 0:
            message = f"{self.of.label} falls to {min(part.values):.3g}, which has no logarithm."
            raise invalid(message, "Give power that runs toward -axis the weight -1.")
        if part.unit in ("dB", "rad"):
            raise invalid(f"{self.of.label} is in {part.unit}.", "Take dB of a power.")
        scale = (-1 if self.loss else 1) * (20 if self.amplitude else 10)
        unit = "dB" if part.unit in ("1", None) else f"dB({part.unit})"
        return _like(parts, scale * np.log10(part.values), unit)


class RatioMetric(DerivedMetric):
    """The first over the second."""

    kind: Literal["ratio"] = "ratio"
    of: tuple[DeclaredMetric, DeclaredMetric]

    @property
    def label(self) -> str:
        return " / ".join(f"({part.label})" for part in self.of)

    @property
    def follows_thickness(self) -> bool:
        return self.of[0].follows_thickness != self.of[1].follows_thickness

    def combine(self, parts: Sequence[Measurement]) -> Measurement:
        (above, below), (top, bottom) = _aligned(parts), (part.unit for part in parts)
        unit = "1" if top == bottom else top if bottom == "1" else f"({top})/({bottom})"
        return _like(parts, above / below, unit)


class SumMetric(DerivedMetric):
    """offset + Σ weight × part."""

    kind: Literal["sum"] = "sum"
    of: Annotated[tuple[DeclaredMetric, ...], Field(min_length=1, max_length=MAX_TERMS)]
    weights: tuple[Float, ...] | None = Field(default=None, description="1 each by default.")
    offset: Float = 0.0

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        require(len(self._weights) == len(self.of), "weights needs one entry for each part")
        return self

    @property
    def _weights(self) -> tuple[float, ...]:
        return (1.0,) * len(self.of) if self.weights is None else self.weights

    @property
    def label(self) -> str:
        terms = [f"{w:+g}·({part.label})" for w, part in zip(self._weights, self.of, strict=True)]
        return " ".join([f"{self.offset:g}", *terms] if self.offset else terms)

    def combine(self, parts: Sequence[Measurement]) -> Measurement:
        if len(units := {part.unit for part in parts}) > 1:
            message = f"The parts of the sum are in {sorted(map(str, units))}."
            raise invalid(message, "Normalise them alike.")
        return _like(parts, self.offset + np.array(self._weights) @ _aligned(parts), parts[0].unit)


def _aligned(parts: Sequence[Measurement]) -> Floats:
    """[part, value]. A number that belongs to no frequency goes with every value of the others."""
    if len({(len(p.values), p.freqs_hz) for p in parts if p.freqs_hz or not p.scalar}) > 1:
        message = "The parts have different frequencies, or different numbers of values."
        raise invalid(
            message, "Record the same frequencies, and give all the same freq_hz or none."
        )
    return np.array(np.broadcast_arrays(*(part.values for part in parts)))


def _like(parts: Sequence[Measurement], values: Floats, unit: str | None) -> Measurement:
    freqs_hz = next((part.freqs_hz for part in parts if part.freqs_hz), None)
    return Measurement(tuple(values.tolist()), all(p.scalar for p in parts), unit, freqs_hz)
