"""How a source varies in time."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from yeeflow.schemas.wire.base import (
    AtLeastOne,
    Band,
    Float,
    Index,
    NonNegative,
    Positive,
    WireModel,
    ascending,
    require,
    together,
)


class GaussianPulse(WireModel):
    """exp(-(t - t0)²/(2τ²))·cos(2πf0(t - t0) + phase), with τ = 1/(2π·fwidth_hz), t0 = offset·τ.
    fwidth_hz is the standard deviation of the amplitude spectrum. On a dipole, band_freqs_hz and
    carrier_index keep only a tent-shaped part of that spectrum.
    """

    type: Literal["gaussian_pulse"] = "gaussian_pulse"
    freq0_hz: Positive
    fwidth_hz: Positive
    offset: NonNegative = 5.0
    phase: Float = 0.0
    band_freqs_hz: Band | None = None
    carrier_index: Index | None = None

    @property
    def width_s(self) -> float:
        return 1 / (math.tau * self.fwidth_hz)

    @model_validator(mode="after")
    def _check_carrier(self) -> Self:
        together(self, "band_freqs_hz", "carrier_index")
        ascending(self.band_freqs_hz or ())
        if self.band_freqs_hz and self.carrier_index:
            require(
                self.carrier_index < len(self.band_freqs_hz),
                f"carrier_index {self.carrier_index} is past the end of band_freqs_hz",
            )
        return self


class CW(WireModel):
    """cos(2πf0·t + phase), turned on over ramp_cycles periods. It never ends."""

    type: Literal["cw"] = "cw"
    freq0_hz: Positive
    ramp_cycles: AtLeastOne = 10.0
    phase: Float = 0.0


SourceTime = Annotated[GaussianPulse | CW, Field(discriminator="type")]
