"""Space and time: meshes, boundaries and the length of the run."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from yeeflow.schemas.limits import MAX_GRADED_CELLS
from yeeflow.schemas.wire.base import (
    Array,
    Component,
    Count,
    Float,
    Positive,
    Text,
    WireModel,
    ascending,
    require,
)

MAX_GRADING = 10
NO_DURATION = "a run with run_time_s or n_steps is required"
BoundaryKind = Literal["periodic", "pec", "pml", "absorber", "bloch", "pmc"]
Fraction = Annotated[Float, Field(ge=0, lt=1)]
Nodes = Annotated[Array[Float], Field(max_length=MAX_GRADED_CELLS)]


class UniformMesh(WireModel):
    """Cubic cells. An axis has round(size_um / dl_um) of them; the spacing is never adjusted."""

    type: Literal["uniform"] = "uniform"
    dl_um: Positive


class GradedMeshAxis(WireModel):
    """The low node of each cell in µm, from 0. The last cell repeats the previous width."""

    x: Nodes | None = None
    y: Nodes | None = None
    z: Nodes | None = None


class GradedMesh(WireModel):
    """Cells of varying width. Axes without coords use dl_um; those with coords ignore size_um."""

    type: Literal["graded"] = "graded"
    dl_um: Positive
    coords: GradedMeshAxis

    @model_validator(mode="after")
    def _check_nodes(self) -> Self:
        given = {name: nodes for name, nodes in self.coords if nodes is not None}
        require(given, "coords needs at least one of x, y and z")
        for name, nodes in given.items():
            require(len(nodes) >= 4, f"coords.{name} has {len(nodes)} entries; it needs 4 or more")
            require(nodes[0] == 0, f"coords.{name} must start at 0, not {nodes[0]}")
            widths = [high - low for low, high in pairwise(ascending(nodes))]
            grading = max(widths) / min(widths)
            require(
                grading <= MAX_GRADING,
                f"the widest cell of coords.{name} is {grading:.6g} times the narrowest; "
                f"the most allowed is {MAX_GRADING}",
            )
        return self


class ResonanceStop(WireModel):
    """Ends the run once the mode near near_hz in a probe's ring-down has a steady frequency and,
    if q_rtol is given, a steady Q. Frequency monitors must have settled too.
    """

    monitor: Text
    field: Component
    near_hz: Positive
    frequency_rtol: Positive = 1e-6
    q_rtol: Positive | None = None

    def tightened(self, steps: int) -> Self:
        """With tolerances a fifth as wide for each step."""
        own = {"frequency_rtol": self.frequency_rtol, "q_rtol": self.q_rtol}
        return self.model_copy(update={key: x and x / 5**steps for key, x in own.items()})


class RunSpec(WireModel):
    """Give exactly one of run_time_s and n_steps, as a cap. The run stops sooner once the field
    energy is below shutoff × its peak and the spectra have settled to dft_shutoff (1e-4 when
    absent). 0 turns either rule off.
    """

    run_time_s: Positive | None = None
    n_steps: Count | None = None
    courant: Annotated[Float, Field(gt=0, le=0.9999)] = 0.99
    shutoff: Fraction = 1e-5
    dft_shutoff: Fraction | None = None
    settle: ResonanceStop | None = None

    @model_validator(mode="after")
    def _check_stop_rules(self) -> Self:
        require(self.run_time_s or self.n_steps, NO_DURATION)
        require(not (self.run_time_s and self.n_steps), "give run_time_s or n_steps, not both")
        require(
            self.shutoff or not self.dft_shutoff,
            f"dft_shutoff is {self.dft_shutoff}, so shutoff must be positive too",
        )
        return self


class Boundaries(WireModel):
    """One kind serves both faces of an axis. pml and absorber layers lie inside the domain."""

    x: BoundaryKind = "pml"
    y: BoundaryKind = "pml"
    z: BoundaryKind = "pml"


Mesh = Annotated[UniformMesh | GradedMesh, Field(discriminator="type")]
