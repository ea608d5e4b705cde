"""What one solve hands to the result folder. Values are physical: V/m, A/m and watts."""

from dataclasses import dataclass
from typing import Any

from yeeflow.schemas.arrays import Complexes, Floats, Ints


@dataclass(frozen=True)
class TimeData:
    """A probe [sample, component] or snapshots [sample, component, z, y, x].

    E belongs to the time steps·dt and H to (steps - ½)·dt.
    """

    steps: Ints
    values: Floats


@dataclass(frozen=True)
class PhasorData:
    """Steady-state fields [freq, component, z, y, x], from the cell `origin` (i, j, k) upward."""

    origin: tuple[int, int, int]
    values: Complexes


@dataclass(frozen=True)
class FluxData:
    """Spectra in the monitor's order of frequencies, for the whole unfolded scene.

    `launched_w` is what the plane waves and mode sources send out, as a flux plane would read it
    on this grid; `intensity_w_per_um2` is that of the plane waves and TFSF boxes. Each is None
    where the sources define no such number.
    """

    watts: Floats
    launched_w: Floats | None
    intensity_w_per_um2: Floats | None


MonitorData = TimeData | PhasorData | FluxData


@dataclass(frozen=True)
class Recording:
    """`run` and `device` hold the manifest's keys of `run` and of `provenance`."""

    run: dict[str, Any]
    device: dict[str, str]
    monitors: dict[str, MonitorData]
