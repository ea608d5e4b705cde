"""The base model and the value types that every part of the wire format uses."""

from collections.abc import Hashable, Sequence
from itertools import pairwise
from typing import Annotated, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from yeeflow.schemas.limits import INT32_MAX, MAX_FREQUENCIES

T = TypeVar("T")


class WireModel(BaseModel):
    """Fields are declared in canonical order. Scalars are strict, and lists become tuples."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def require(condition: object, problem: str) -> None:
    """State a rule inside a validator."""
    if not condition:
        raise ValueError(problem)


def together(model: BaseModel, *keys: str) -> None:
    missing = [key for key in keys if getattr(model, key) is None]
    require(
        len(missing) in (0, len(keys)),
        f"{', '.join(keys)} come together, but {', '.join(missing)} is missing",
    )


def ascending(values: tuple[float, ...]) -> tuple[float, ...]:
    for low, high in pairwise(values):
        if high <= low:
            raise ValueError(f"values must be strictly increasing, but {high} follows {low}")
    return values


def distinct(values: Sequence[Hashable]) -> Sequence[Hashable]:
    seen = set()
    for value in values:
        if value in seen:
            raise ValueError(f"{value!r} is listed twice")
        seen.add(value)
    return values


Bool = Annotated[bool, Field(strict=True)]
Int = Annotated[int, Field(strict=True)]
Count = Annotated[Int, Field(ge=1, le=INT32_MAX)]
Index = Annotated[Int, Field(ge=0, le=INT32_MAX)]
Float = Annotated[float, Field(strict=True)]
Positive = Annotated[Float, Field(gt=0)]
NonNegative = Annotated[Float, Field(ge=0)]
AtLeastOne = Annotated[Float, Field(ge=1)]
Text = Annotated[str, Field(strict=True, min_length=1)]

Pair = tuple[T, T]
Triple = tuple[T, T, T]
# One bad entry is enough to report in an array that may hold millions.
Array = Annotated[tuple[T, ...], Field(fail_fast=True)]

AxisName = Literal["x", "y", "z"]
Direction = Literal["+", "-"]
Component = Literal["Ex", "Ey", "Ez", "Hx", "Hy", "Hz"]
ModeFamily = Literal["TE", "TM"]
ModeIndex = Annotated[Int, Field(ge=0, le=31)]
ModeCount = Annotated[Int, Field(ge=1, le=32)]
Supersample = Annotated[Int, Field(ge=1, le=16)]
Band = Annotated[Array[Positive], Field(min_length=2, max_length=MAX_FREQUENCIES)]
