"""Sources. The first one listed normalises all spectra."""

import math
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from yeeflow.schemas.wire.base import (
    Array,
    AtLeastOne,
    AxisName,
    Band,
    Component,
    Count,
    Direction,
    Float,
    Int,
    ModeCount,
    ModeFamily,
    ModeIndex,
    Pair,
    Positive,
    Supersample,
    Text,
    Triple,
    WireModel,
    ascending,
    require,
    together,
)
from yeeflow.schemas.wire.waveforms import SourceTime


class PointDipole(WireModel):
    """A current on one Yee sample. amplitude is a current density (A/m², or V/m² for H), so the
    moment is amplitude × the cell's volume and changes with the mesh.
    """

    type: Literal["point_dipole"] = "point_dipole"
    center_um: Triple[Float]
    polarization: Component
    amplitude: Float = 1.0
    source_time: SourceTime


def _electric(component: str) -> str:
    require(component[0] == "E", "a wave is polarised along Ex, Ey or Ez")
    return component


Polarization = Annotated[Component, AfterValidator(_electric)]


def _check_wave(wave: "PlaneWave | TfsfBox | ModeSource") -> None:
    require(
        wave.polarization[1] != wave.axis,
        f"polarization must be an E component across axis {wave.axis}, not {wave.polarization}",
    )
    require(
        wave.source_time.type == "cw" or wave.source_time.band_freqs_hz is None,
        "only a point_dipole may have source_time.band_freqs_hz",
    )


class PlaneWave(WireModel):
    """A one-way wave over the whole cross-section; amplitude is peak E in V/m. For oblique
    incidence (radians; angle_phi from the first cyclic axis) the root's bloch_k_per_um must be
    (2π·n·f0/c0)·sinθ·(cosφ, sinφ).
    """

    type: Literal["plane_wave"] = "plane_wave"
    axis: AxisName
    direction: Direction
    position_um: Float
    polarization: Polarization
    amplitude: Float = 1.0
    source_time: SourceTime
    angle_theta: Float | None = None
    angle_phi: Float | None = None

    @property
    def tilt(self) -> tuple[float, float]:
        """The unit wave vector's parts along the two cyclic axes, with rounding noise set to 0."""
        sine, phi = math.sin(self.angle_theta or 0.0), self.angle_phi or 0.0
        u, v = (sine * part if abs(part) > 1e-9 else 0.0 for part in (math.cos(phi), math.sin(phi)))
        return u, v

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_wave(self)
        return self


class TfsfBox(WireModel):
    """A normal-incidence wave (peak E in V/m) that exists only inside a box. Outside it there is
    only the scattered field.
    """

    type: Literal["tfsf_box"] = "tfsf_box"
    axis: AxisName
    direction: Direction
    polarization: Polarization
    amplitude: Float = 1.0
    center_um: Triple[Float]
    size_um: Triple[Positive]
    source_time: SourceTime

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_wave(self)
        return self


class ModeSolveProvenance(WireModel):
    """How a mode source's profiles were solved. It does not affect the run; input_sha256 shows
    whether the scene has changed since.
    """

    solver: Literal["yee"] = "yee"
    polarization: ModeFamily
    mode_index: ModeIndex
    wavelength_um: Positive
    center_um: Pair[Float]
    size_um: Pair[Positive]
    dl_um: Positive
    supersample: Supersample
    num_modes: ModeCount | None = None
    num_freqs: Annotated[Int, Field(ge=1, le=11)] = 1
    input_sha256: Annotated[Text, Field(pattern="^[0-9a-f]{64}$")]

    @model_validator(mode="after")
    def _check_mode_is_solved(self) -> Self:
        require(
            self.num_modes is None or self.num_modes > self.mode_index,
            f"num_modes ({self.num_modes}) must exceed mode_index ({self.mode_index})",
        )
        return self


class ModeSource(WireModel):
    """A one-way plane that launches a guided mode. Each profile covers the whole cross-section at
    index iv·nu + iu, with (u, v) cyclic: (y, z), (z, x) or (x, y). The _by_freq keys hold one
    entry per freqs_hz and replace the single arrays.
    """

    type: Literal["mode_source"] = "mode_source"
    axis: AxisName
    direction: Direction
    position_um: Float
    polarization: Polarization
    amplitude: Float = 1.0
    n_eff: AtLeastOne
    nu: Count
    nv: Count
    profile: Array[Float]
    minor_polarization: Component | None = None
    profile_minor: Array[Float] | None = None
    profile_h: Array[Float] | None = None
    profile_h_minor: Array[Float] | None = None
    freqs_hz: Band | None = None
    n_eff_by_freq: Array[AtLeastOne] | None = None
    profiles_by_freq: Array[Array[Float]] | None = None
    profiles_minor_by_freq: Array[Array[Float]] | None = None
    profiles_h_by_freq: Array[Array[Float]] | None = None
    profiles_h_minor_by_freq: Array[Array[Float]] | None = None
    source_time: SourceTime
    mode_solve: ModeSolveProvenance | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        _check_wave(self)
        self._check_keys_present()
        self._check_lengths()
        return self

    def _check_keys_present(self) -> None:
        together(self, "minor_polarization", "profile_minor")
        together(self, "freqs_hz", "n_eff_by_freq", "profiles_by_freq")
        other = "E" + "xyz".replace(self.axis, "").replace(self.polarization[1], "")
        require(
            self.minor_polarization in (None, other),
            f"minor_polarization must be {other}, not {self.minor_polarization}",
        )
        for key, partners in (
            ("profile_h_minor", ("profile_h", "profile_minor")),
            ("profiles_minor_by_freq", ("freqs_hz", "profile_minor")),
            ("profiles_h_minor_by_freq", ("profiles_h_by_freq", "profile_minor")),
        ):
            require(
                (getattr(self, key) is None) == any(getattr(self, p) is None for p in partners),
                f"{key} must be present exactly when {' and '.join(partners)} both are",
            )
        require(
            self.profiles_h_by_freq is None or (self.freqs_hz and self.profile_h),
            "profiles_h_by_freq needs freqs_hz and profile_h",
        )

    def _check_lengths(self) -> None:
        ascending(self.freqs_hz or ())
        cells, bands = self.nu * self.nv, len(self.freqs_hz or ())
        for key, value in self:
            if value is not None and key.endswith("_by_freq"):
                require(len(value) == bands, f"{key} has {len(value)} entries, freqs_hz {bands}")
            if value is not None and key.startswith("profile"):
                for profile in value if key.endswith("_by_freq") else [value]:
                    require(
                        len(profile) == cells,
                        f"{key} has {len(profile)} values, but nu·nv is {cells}",
                    )


Source = Annotated[PointDipole | PlaneWave | TfsfBox | ModeSource, Field(discriminator="type")]
