"""The frequencies of interest, given as wavelengths, frequencies or photon energies."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from pydantic import Field, ValidatorFunctionWrapHandler, WithJsonSchema, WrapValidator
from pydantic.functional_validators import BeforeValidator

from yeeflow.photonics.scene.problems import Problem
from yeeflow.photonics.scene.size import MAX_ALL_FREQUENCIES, too_many
from yeeflow.photonics.scene.values import LARGEST, SCOPE, Count, SceneModel, entries, in_unit
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.wire.base import require

MAX_POINTS = 10_000
HZ_PER_EV = 2.417989242084918e14


def _colour(value: object) -> tuple[float, bool]:
    """The frequency in Hz, and whether it was given as a wavelength."""
    quantity = SCOPE.get().quantity(value)
    for unit, hz_per_unit in (("um", C0 / UM), ("Hz", 1.0), ("eV", HZ_PER_EV)):
        if (number := in_unit(quantity, unit)) is not None:
            require(1 / LARGEST < number < LARGEST, "it must be finite and above 0")
            return (hz_per_unit / number, True) if unit == "um" else (hz_per_unit * number, False)
    fix = 'Give it a unit, such as "1.55 um", "193.4 THz" or "0.8 eV".'
    raise Problem("wrong-unit", "it is no wavelength, frequency or photon energy", fix)


_Colour = Annotated[tuple[float, bool], BeforeValidator(_colour)]


class _Sweep(SceneModel):
    start: _Colour = Field(alias="from")
    to: _Colour
    points: Annotated[Count, Field(ge=2, le=MAX_POINTS)] = 21


def _count(points: int) -> None:
    scope = SCOPE.get()
    scope.frequencies += points
    if scope.frequencies > MAX_ALL_FREQUENCIES:
        raise too_many(
            "frequencies, with the bands before it", scope.frequencies, MAX_ALL_FREQUENCIES
        )


def _frequencies(value: Any, _: ValidatorFunctionWrapHandler) -> tuple[float, ...]:
    if isinstance(value, Mapping):
        sweep = _Sweep.model_validate(value)
        _count(sweep.points)
        power = -1 if sweep.start[1] and sweep.to[1] else 1  # even steps in the user's own unit
        ends = sweep.start[0] ** power, sweep.to[0] ** power
        freqs_hz = (np.linspace(*ends, sweep.points) ** power).tolist()
    else:
        listed = entries(value)
        listed = listed if isinstance(listed, list | tuple) else [listed]
        require(0 < len(listed) <= MAX_POINTS, f"it needs 1 to {MAX_POINTS} entries")
        _count(len(listed))
        freqs_hz = [_colour(each)[0] for each in listed]
    # Rounding lets two bands share a frequency that each reached by other arithmetic.
    return tuple(sorted({float(f"{freq:.12g}") for freq in freqs_hz}))


Band = Annotated[
    tuple[float, ...], WrapValidator(_frequencies), WithJsonSchema({"value_type": "Band"})
]
