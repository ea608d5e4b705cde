"""The value types of a Scene. Text with units goes in; µm, Hz, seconds and radians come out."""

import functools
import math
import re
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    WithJsonSchema,
    model_validator,
)

from yeeflow.photonics.scene.problems import Problem, choices
from yeeflow.photonics.scene.quantities import (
    MAX_EXPRESSION_CHARACTERS,
    NO_UNIT,
    Quantity,
    evaluate,
)
from yeeflow.schemas.grid import AXES
from yeeflow.schemas.wire.base import require

LARGEST = 1e18  # past any real length in µm or frequency in Hz, and far from overflow


@dataclass
class Scope:
    """What the values of the Scene that is being read may refer to."""

    parameters: Mapping[str, Any]
    dimensions: int
    frequencies: int = 0  # in the bands that have been read so far
    _values: dict[str, Quantity | Problem] = field(default_factory=dict)

    def parameter(self, name: str) -> Quantity | None:
        if name not in self.parameters:
            return None
        if name not in self._values:
            self._values[name] = Problem(
                "bad-expression", f"the parameter {name} depends on itself"
            )
            try:
                self._values[name] = self.quantity(self.parameters[name])
            except Problem as problem:
                self._values[name] = problem
        if isinstance(found := self._values[name], Problem):
            raise found.with_traceback(None)
        return found

    def quantity(self, value: object) -> Quantity:
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            fix = 'Write a number, or text such as "220 nm".'
            raise Problem("spec-wrong-type", "it must be one value", fix)
        return evaluate(str(value), self.parameter, self.parameters)


SCOPE: ContextVar[Scope] = ContextVar("scope")


class SceneModel(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        known = [each.alias or name for name, each in cls.model_fields.items()]
        for key in data:
            if key not in known:
                fix = choices(str(key), known)
                raise Problem("spec-unknown-field", "it is not a known key", fix, str(key)[:80])
        return {key: value for key, value in data.items() if value is not None}


@functools.cache
def _unit(text: str) -> Quantity:
    return evaluate(f"1 {text}")


def in_unit(quantity: Quantity, unit: str) -> float | None:
    """None if it is another kind of quantity. Rounding keeps "220 nm" equal to "0.22 um"."""
    wanted = _unit(unit)
    if not (quantity.fits_any_unit or quantity.powers == wanted.powers):
        return None
    return float(f"{quantity.value / wanted.value:.14g}")


def measured(value: object, unit: str, kind: str, *, endless: bool = False) -> float:
    quantity = SCOPE.get().quantity(value)
    if (number := in_unit(quantity, unit)) is None:
        if not unit:
            raise Problem("wrong-unit", "it must be a plain number", "Remove the unit.")
        bare = quantity.powers == NO_UNIT
        text = f"{value}" if re.fullmatch(r"[-+.\deE]+", str(value)) else f"({value!s:.60})"
        fix = f'Give {kind} with its unit, such as "{text if bare else 1} {unit}".'
        raise Problem("wrong-unit", "it has no unit" if bare else f"it is not {kind}", fix)
    require(abs(number) < LARGEST or (endless and math.isinf(number)), "it must be finite")
    return number


def _typed(unit: str, kind: str, *, endless: bool = False) -> BeforeValidator:
    return BeforeValidator(lambda value: measured(value, unit, kind, endless=endless))


def _above_zero(number: float) -> float:
    require(number > 0, "it must be above 0")
    return number


def _not_negative(number: float) -> float:
    require(number >= 0, "it must not be negative")
    return number


def _whole(value: object) -> int:
    number = measured(value, "", "a number")
    require(number >= 1 and number == round(number), "it must be a whole number, 1 or more")
    return round(number)


def entries(value: object) -> object:
    """Spells "[1, 2] um" out as ["(1) um", "(2) um"]."""
    found = isinstance(value, str) and re.fullmatch(r"\s*\[([^\]]*)\](.{0,400})", value, re.DOTALL)
    if not found:
        return value
    parts: list[str] = []
    depth = 0
    for piece in found[1].split(","):
        if depth > 0 and len(parts[-1]) <= MAX_EXPRESSION_CHARACTERS:  # inside min() or max()
            parts[-1] += f",{piece}"
        else:
            parts.append(piece)
        depth += piece.count("(") - piece.count(")")
    return [f"({part.strip()}) {found[2].strip()}".strip() for part in parts]


def _vector(filler: object) -> BeforeValidator:
    def filled(value: object) -> object:
        given, dimensions = entries(value), SCOPE.get().dimensions
        if not isinstance(given, list | tuple) or len(given) not in (dimensions, 3):
            fix = f'Write [{", ".join(AXES[:dimensions])}], each with its unit, or "[...] um".'
            raise Problem("spec-constraint", f"it needs {dimensions} entries", fix)
        return [*given, *[filler] * (3 - len(given))]

    return BeforeValidator(filled)


def _pair(value: object) -> object:
    given = entries(value)
    if not isinstance(given, list | tuple) or len(given) != 2:
        fix = 'Write two, such as ["-1 um", "1 um"].'
        raise Problem("spec-constraint", "it needs 2 entries", fix)
    return given


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    require(ends[0] < ends[1], f"it runs from {ends[0]:g} to {ends[1]:g} µm, but must rise")
    return ends


def _is_list(value: object) -> bool:
    return isinstance(entries(value), list | tuple)


def _centred(value: object) -> object:
    return value if _is_list(value) else [f"-({value})/2", f"({value})/2"]


def _ordered(ends: tuple[float, float]) -> tuple[float, float]:
    return ends if ends[0] == ends[1] and math.isfinite(ends[0]) else _rising(ends)


def _direction(value: object) -> object:
    if not (isinstance(value, str) and re.fullmatch(r"[+-][xyz]|[xyz][+-]", value)):
        raise Problem("spec-invalid-choice", "it is no direction", "Use +x, -x, +y, -y, +z or -z.")
    text = "".join(sorted(value))
    varying = AXES[: SCOPE.get().dimensions]
    require(text[1] in varying, f"fields vary only along {' and '.join(varying)} here")
    return text


def _shown(name: str) -> WithJsonSchema:
    """Stands for a definition of json_schema.VALUE_TYPES."""
    return WithJsonSchema({"value_type": name})


Number = Annotated[float, _typed("", "a number"), _shown("Number")]
Count = Annotated[int, BeforeValidator(_whole), _shown("Number")]
Length = Annotated[float, _typed("um", "a length"), _shown("Length")]
PositiveLength = Annotated[Length, AfterValidator(_above_zero)]
NonNegativeLength = Annotated[Length, AfterValidator(_not_negative)]
Angle = Annotated[float, _typed("rad", "an angle"), _shown("Angle")]
Duration = Annotated[float, _typed("s", "a time"), AfterValidator(_above_zero), _shown("Quantity")]
Conductivity = Annotated[
    float, _typed("S/m", "a conductivity"), AfterValidator(_not_negative), _shown("Quantity")
]
Direction = Annotated[str, BeforeValidator(_direction), _shown("Direction")]

_End = Annotated[float, _typed("um", "a length", endless=True)]
_Extent = Annotated[_End, AfterValidator(_not_negative)]
_WaveNumber = Annotated[float, _typed("rad/um", "a wave number")]
Point = Annotated[tuple[Length, Length, Length], _vector(0), _shown("Vector")]
Size = Annotated[tuple[_Extent, _Extent, _Extent], _vector("inf"), _shown("Vector")]
WaveVector = Annotated[tuple[_WaveNumber, _WaveNumber, _WaveNumber], _vector(0), _shown("Vector")]
PlanePoint = Annotated[tuple[Length, Length], BeforeValidator(_pair), _shown("Vector")]
Range = Annotated[
    tuple[_End, _End], AfterValidator(_rising), BeforeValidator(_pair), _shown("Range")
]
Span = Annotated[Range, BeforeValidator(_centred)]  # a lone length is centred on 0
Cut = Annotated[  # a range, or a lone position
    tuple[_End, _End],
    AfterValidator(_ordered),
    BeforeValidator(lambda value: _pair(value) if _is_list(value) else [value, value]),
    _shown("Cut"),
]
