"""The base model and the value types that every part of the wire format uses."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from itertools import islice, pairwise
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, WrapValidator, model_validator

from yeeflow.schemas.limits import INT32_MAX, MAX_FREQUENCIES

T = TypeVar("T")
BATCH = 500
MOST_KEYS = 50  # about twice those of the largest model


class WireModel(BaseModel):
    """Fields are declared in canonical order. Scalars are strict, and lists become tuples."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_surplus_keys(cls, data: Any) -> Any:
        """Each unknown key is a fault of its own, and the first few are enough to report."""
        if not isinstance(data, dict) or len(data) <= MOST_KEYS:
            return data
        known = {key: data[key] for key in cls.model_fields if key in data}
        return dict(islice(data.items(), MOST_KEYS)) | known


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
    if len(set(values)) < len(values):
        repeated = next(value for value, count in Counter(values).items() if count > 1)
        raise ValueError(f"{repeated!r} is listed twice")
    return values


def _until_a_batch_fails(entries: Any, validate: Callable[[Any], tuple[Any, ...]]) -> Any:
    if not isinstance(entries, list | tuple) or len(entries) <= BATCH:
        return validate(entries)
    seen: list[Any] = []
    for start in range(0, len(entries), BATCH):
        try:
            seen += validate(entries[start : start + BATCH])
        except ValidationError:
            seen += entries[start : start + BATCH]
            break
    return validate(seen)  # raises any faults at their true indices; models are not built twice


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
# For models: each bad one is reported, yet millions of faults cost no more than a few hundred.
InBatches = WrapValidator(_until_a_batch_fails)

AxisName = Literal["x", "y", "z"]
Direction = Literal["+", "-"]
Component = Literal["Ex", "Ey", "Ez", "Hx", "Hy", "Hz"]
ModeFamily = Literal["TE", "TM"]
ModeIndex = Annotated[Int, Field(ge=0, le=31)]
ModeCount = Annotated[Int, Field(ge=1, le=32)]
Supersample = Annotated[Int, Field(ge=1, le=16)]
Band = Annotated[Array[Positive], Field(min_length=2, max_length=MAX_FREQUENCIES)]
