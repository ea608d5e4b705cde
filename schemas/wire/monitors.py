"""What a run records."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from yeeflow.schemas.limits import MAX_FREQUENCIES
from yeeflow.schemas.wire.base import (
    Array,
    AxisName,
    Component,
    Count,
    Direction,
    Float,
    Index,
    ModeCount,
    ModeFamily,
    ModeIndex,
    NonNegative,
    Pair,
    Positive,
    Supersample,
    Text,
    Triple,
    WireModel,
    distinct,
    require,
    together,
)

MAX_PORT_TRIALS = 32


def _portable(name: str) -> str:
    """A monitor's name becomes a file name, on any system."""
    require(re.fullmatch(r"[A-Za-z0-9_.-]+", name), "a name may use only A-Z a-z 0-9 _ . -")
    require("." not in (name[0], name[-1]), "a name may not start or end with a dot")
    require(
        not re.fullmatch("con|prn|aux|nul|com[1-9]|lpt[1-9]", name.split(".")[0].lower()),
        "Windows reserves this name",
    )
    return name


Name = Annotated[Text, Field(max_length=251), AfterValidator(_portable)]
Fields = Annotated[Array[Component], Field(min_length=1), AfterValidator(distinct)]
Frequencies = Annotated[
    Array[Positive], Field(min_length=1, max_length=MAX_FREQUENCIES), AfterValidator(distinct)
]


class TimeMonitor(WireModel):
    """A probe: raw samples in time at each component's nearest Yee position."""

    type: Literal["field_time"] = "field_time"
    name: Name
    center_um: Triple[Float]
    fields: Fields
    interval_steps: Count = 1


class SnapshotMonitor(WireModel):
    """Raw fields over the whole domain. interval_steps 0 records the final step only."""

    type: Literal["field_snapshot"] = "field_snapshot"
    name: Name
    fields: Fields
    interval_steps: Index = 0


class Apodization(WireModel):
    """A time window: 1 from start_s to end_s, with Gaussian sides. A missing side is open."""

    start_s: NonNegative | None = None
    end_s: NonNegative | None = None
    width_s: Positive

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        require(
            self.end_s is None or self.end_s >= (self.start_s or 0),
            f"end_s ({self.end_s}) is before start_s ({self.start_s})",
        )
        return self


class PortMode(WireModel):
    """A mode, counted within its family. TE has E along the guide's width."""

    polarization: ModeFamily
    mode_index: ModeIndex


class ModePort(WireModel):
    """Marks a field_dft plane for later mode projection; the solver ignores it. out_direction
    points away from the device. The window uses the other two axes in x, y, z order.
    """

    solver: Literal["yee"] = "yee"
    out_direction: Direction
    center_um: Pair[Float]
    size_um: Pair[Positive]
    dl_um: Positive
    supersample: Supersample = 8
    num_modes: ModeCount | None = None
    modes: Annotated[Array[PortMode], Field(min_length=1), AfterValidator(distinct)]
    source_index: Index | None = None
    thickness_axis: AxisName | None = None

    @property
    def trials_needed(self) -> int:
        by_index = sorted(self.modes, key=lambda mode: mode.mode_index)
        return sum({mode.polarization: mode.mode_index + 1 for mode in by_index}.values())

    @property
    def trials(self) -> int:
        return self.num_modes or min(MAX_PORT_TRIALS, max(6, self.trials_needed + 2))

    @model_validator(mode="after")
    def _check_modes(self) -> Self:
        require(
            self.trials_needed <= self.trials,
            f"modes needs {self.trials_needed} trial modes, but num_modes allows {self.trials}",
        )
        return self


class PortPlane(WireModel):
    """A port for run_smatrix and the s_parameter metric, which needs no monitor or source; the
    solver ignores it. Its keys mean what those of a ModePort do.
    """

    name: Name
    axis: AxisName
    position_um: Float
    out_direction: Direction
    center_um: Pair[Float]
    size_um: Pair[Positive]
    modes: Annotated[Array[PortMode], Field(min_length=1), AfterValidator(distinct)]
    thickness_axis: AxisName | None = None
    freqs_hz: Frequencies

    @model_validator(mode="after")
    def _check_thickness(self) -> Self:
        require(self.thickness_axis != self.axis, "thickness_axis must lie in the plane")
        return self


class ProfileMonitor(WireModel):
    """Steady-state complex fields in a region; a size of 0 makes a plane, line or point. Put its
    faces at (k + ¼)·dl, so that all components snap to the same cells.
    """

    type: Literal["field_dft"] = "field_dft"
    name: Name
    center_um: Triple[Float]
    size_um: Triple[NonNegative]
    fields: Fields
    freqs_hz: Frequencies
    interval_space: Triple[Count] | None = None
    apodization: Apodization | None = None
    mode_port: ModePort | None = None


class PowerMonitor(WireModel):
    """Steady-state power in watts through a plane, positive toward +axis. The optional window
    uses the cyclic axes: (y, z), (z, x) or (x, y).
    """

    type: Literal["flux"] = "flux"
    name: Name
    axis: AxisName
    position_um: Float
    freqs_hz: Frequencies
    center_um: Pair[Float] | None = None
    size_um: Pair[Positive] | None = None

    @model_validator(mode="after")
    def _check_window(self) -> Self:
        together(self, "center_um", "size_um")
        return self


Monitor = Annotated[
    TimeMonitor | SnapshotMonitor | ProfileMonitor | PowerMonitor, Field(discriminator="type")
]
