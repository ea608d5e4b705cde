"""Materials, and the structures that give them a shape."""

import math
from typing import Annotated, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from yeeflow.schemas.constants import EPS0
from yeeflow.schemas.wire.base import (
    Array,
    AtLeastOne,
    Bool,
    Float,
    Int,
    NonNegative,
    Positive,
    Text,
    Triple,
    WireModel,
    ascending,
    require,
)
from yeeflow.schemas.wire.geometry import Geometry

MAX_POLES = 6
MAX_DATA_NODES = 2**24


class Background(WireModel):
    """The lossless medium that fills what no structure covers."""

    permittivity: AtLeastOne = 1.0


class LorentzPole(WireModel):
    """Adds delta_eps·f_r²/(f_r² - f² - i·linewidth·f) to eps(f). Frequencies in Hz, not rad/s."""

    resonance_frequency_hz: Positive
    delta_eps: NonNegative
    linewidth_hz: NonNegative = 0.0


class DrudePole(WireModel):
    """Adds -f_p²/(f² + i·linewidth·f) to eps(f). Frequencies in Hz, not rad/s."""

    plasma_frequency_hz: Positive
    linewidth_hz: NonNegative = 0.0


class PermittivityArray(WireModel):
    """Node values at index (ix·ny + iy)·nz + iz, interpolated trilinearly. Without coords_um the
    geometry is a box, and the end nodes lie on its faces.
    """

    shape: Triple[Annotated[Int, Field(ge=2)]]
    values: Array[AtLeastOne]
    coords_um: Triple[Array[Float]] | None = None
    conductivity_s_per_m: Array[NonNegative] | None = None

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        nodes = math.prod(self.shape)
        require(nodes <= MAX_DATA_NODES, f"shape {self.shape} has over {MAX_DATA_NODES} nodes")
        for key in ("values", "conductivity_s_per_m"):
            if (array := getattr(self, key)) is not None:
                require(len(array) == nodes, f"{key} has {len(array)} entries; shape needs {nodes}")
        if self.coords_um is not None:
            lengths = tuple(len(ascending(coords)) for coords in self.coords_um)
            require(lengths == self.shape, f"coords_um has lengths {lengths}, not {self.shape}")
        return self


class Medium(WireModel):
    """eps(f) = permittivity + iσ/(2πf·eps0) + up to 6 poles; loss is Im eps > 0. permittivity_xyz,
    pec and permittivity_data exclude one another and all poles, and override permittivity.
    """

    permittivity: AtLeastOne
    conductivity_s_per_m: NonNegative = 0.0
    lorentz: LorentzPole | None = None
    poles: Array[LorentzPole] = ()
    drude: Array[DrudePole] = ()
    permittivity_xyz: Triple[AtLeastOne] | None = None
    pec: Bool = False
    permittivity_data: PermittivityArray | None = None

    @property
    def lorentz_poles(self) -> tuple[LorentzPole, ...]:
        """Those of `lorentz` and of `poles`."""
        return (self.lorentz, *self.poles) if self.lorentz else self.poles

    @property
    def dispersive(self) -> bool:
        return bool(self.lorentz or self.poles or self.drude)

    @property
    def plain(self) -> bool:
        """Lossless, isotropic, uniform and without dispersion."""
        return self == Medium(permittivity=self.permittivity)

    @property
    def lossy(self) -> bool:
        data = self.permittivity_data
        damped = any(pole.linewidth_hz for pole in self.lorentz_poles)
        damped |= any(pole.linewidth_hz for pole in self.drude)
        return bool(damped or self.conductivity_s_per_m or (data and data.conductivity_s_per_m))

    def permittivity_at(self, freq_hz: float) -> complex:
        """The largest one, where the medium has several."""
        data = self.permittivity_data
        value: complex = max(data.values if data else self.permittivity_xyz or [self.permittivity])
        value += 1j * self.conductivity_s_per_m / (math.tau * freq_hz * EPS0)
        for pole in self.lorentz_poles:
            f2 = pole.resonance_frequency_hz**2
            value += pole.delta_eps * f2 / (f2 - freq_hz**2 - 1j * pole.linewidth_hz * freq_hz or 1)
        for free in self.drude:
            value -= free.plasma_frequency_hz**2 / (freq_hz**2 + 1j * free.linewidth_hz * freq_hz)
        return value

    @field_validator("poles", "drude", "pec", mode="before")
    @classmethod
    def _null_is_absent(cls, value: object, info: ValidationInfo) -> object:
        return cls.model_fields[str(info.field_name)].default if value is None else value

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        count = len(self.lorentz_poles) + len(self.drude)
        require(count <= MAX_POLES, f"it has {count} poles; the most allowed is {MAX_POLES}")
        kinds = [k for k in ("permittivity_xyz", "pec", "permittivity_data") if getattr(self, k)]
        kinds += ["poles"] * self.dispersive
        require(len(kinds) <= 1, f"{' and '.join(kinds)} exclude one another")
        if self.conductivity_s_per_m:
            require(not self.pec, "pec excludes conductivity_s_per_m")
            require(
                not (self.permittivity_data and self.permittivity_data.conductivity_s_per_m),
                "conductivity_s_per_m must be 0 when permittivity_data has its own conductivity",
            )
        return self


class Structure(WireModel):
    """A shape filled with a medium. Where structures overlap, the last one listed wins."""

    geometry: Geometry
    medium: Medium
    name: Text | None = None

    @model_validator(mode="after")
    def _check_data_has_a_place(self) -> Self:
        data = self.medium.permittivity_data
        require(
            data is None or data.coords_um or self.geometry.type == "box",
            f"permittivity_data without coords_um needs a box, not a {self.geometry.type}",
        )
        return self
