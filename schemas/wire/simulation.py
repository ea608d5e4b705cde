"""The root of the wire format."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from yeeflow.schemas.constructor import LoadedModel
from yeeflow.schemas.limits import INT32_MAX, MAX_MONITORS, MAX_SOURCES, MAX_STRUCTURES
from yeeflow.schemas.wire.base import (
    AtLeastOne,
    Bool,
    Float,
    InBatches,
    Int,
    NonNegative,
    Positive,
    Text,
    Triple,
    WireModel,
    distinct,
    require,
)
from yeeflow.schemas.wire.domain import Boundaries, Mesh, RunSpec
from yeeflow.schemas.wire.media import Background, Structure
from yeeflow.schemas.wire.monitors import Monitor, PortPlane, PowerMonitor, ProfileMonitor
from yeeflow.schemas.wire.root_rules import check_root_rules
from yeeflow.schemas.wire.sources import Source

SCHEMA_VERSION = "1.22.0-alpha.1"
SCHEMA_MAJOR = 1

Layers = Annotated[Int, Field(ge=4, le=INT32_MAX)]
SubpixelMethod = Literal[
    "volume", "tensor", "tensor_full", "contour", "contour_diag", "contour_full"
]


class Simulation(WireModel, LoadedModel):
    """One exact FDTD job. The domain is [0, size_um] on each axis and includes the absorbing
    layers. Units are in the key names; angles are radians and phasors vary as exp(-iωt).
    """

    model_config = ConfigDict(defer_build=False)  # so that the first check is as quick as the rest

    schema_version: Annotated[Text, Field(min_length=0)] = SCHEMA_VERSION
    size_um: Triple[Positive]
    grid: Mesh
    run: RunSpec
    background: Background = Field(default_factory=Background)
    pml_num_layers: Layers = Field(default=12, description="Cells per face.")
    pml_m: AtLeastOne = Field(default=3.0, description="Grading order.")
    pml_kappa_max: AtLeastOne = 3.0
    pml_alpha_max: NonNegative = Field(default=0.24, description="In S/m.")
    pml_sigma_max: NonNegative = Field(
        default=1.5, description="In units of 2·eps0/dt; 0 selects 0.8(m + 1)/(eta0·dl) S/m."
    )
    absorber_num_layers: Layers = Field(default=40, description="Cells per face.")
    absorber_m: AtLeastOne = Field(default=3.0, description="Grading order.")
    subpixel: Bool = Field(default=False, description="Smooth interfaces: far more accurate.")
    subpixel_method: SubpixelMethod = Field(
        default="contour", description="The _full methods are best on curved dielectrics."
    )
    field_precision: Literal["fp32", "fp16"] = "fp32"
    dft_precision: Literal["fp64", "fp32c", "fp32"] = "fp64"
    placement: Literal["snap", "exact"] = Field(
        default="snap",
        description="snap moves dipoles, probes and flux planes to the nearest Yee sample; "
        "exact interpolates them at their stated positions.",
    )
    structures: Annotated[tuple[Structure, ...], Field(max_length=MAX_STRUCTURES), InBatches] = ()
    boundaries: Boundaries = Field(default_factory=Boundaries)
    symmetry: Triple[Int] = Field(
        default=(0, 0, 0),
        description="A mirror on each axis's low face: -1 electric, +1 magnetic, 0 none. "
        "The spec holds only the reduced domain.",
    )
    bloch_k_per_um: Triple[Float] | None = Field(
        default=None, description="In rad/µm; nonzero only on bloch axes."
    )
    sources: Annotated[tuple[Source, ...], Field(max_length=MAX_SOURCES), InBatches] = ()
    monitors: Annotated[tuple[Monitor, ...], Field(max_length=MAX_MONITORS), InBatches] = ()
    ports: Annotated[tuple[PortPlane, ...], Field(max_length=MAX_MONITORS), InBatches] | None = None

    @staticmethod
    def _load(keys: Mapping[str, Any]) -> "Simulation":
        from yeeflow.schemas.spec import construct

        return construct(keys)

    @property
    def frequency_monitors(self) -> list[ProfileMonitor | PowerMonitor]:
        return [m for m in self.monitors if isinstance(m, ProfileMonitor | PowerMonitor)]

    @field_validator("schema_version")
    @classmethod
    def _check_major(cls, version: str) -> str:
        require(
            version.split(".")[0].lstrip("0") == str(SCHEMA_MAJOR),
            f"only versions {SCHEMA_MAJOR}.x can be read",
        )
        return version

    @field_validator("symmetry")
    @classmethod
    def _check_parities(cls, symmetry: tuple[int, int, int]) -> tuple[int, int, int]:
        require(set(symmetry) <= {-1, 0, 1}, "each entry must be -1, 0 or 1")
        return symmetry

    @field_validator("monitors")
    @classmethod
    def _check_names(cls, monitors: tuple[Monitor, ...]) -> tuple[Monitor, ...]:
        distinct([f"name {monitor.name.lower()}" for monitor in monitors])
        return monitors

    @field_validator("ports")
    @classmethod
    def _check_ports(cls, ports: tuple[PortPlane, ...] | None) -> tuple[PortPlane, ...] | None:
        distinct([f"name {port.name.lower()}" for port in ports or ()])
        return ports

    @model_validator(mode="after")
    def _check_root_rules(self) -> Self:
        check_root_rules(self)
        return self
