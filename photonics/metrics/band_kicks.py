"""The run of one Bloch vector: dipoles kick a cell several times, and probes listen between."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from yeeflow.photonics.metrics.fields.regions import live_components
from yeeflow.raster.materials import Materials
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.canonical import canonical_document
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.spec import construct
from yeeflow.schemas.wire import Simulation

PROBES, DIPOLES_PER_KICK = 10, 3
LISTEN_PERIODS = 50  # of highest_hz, after each kick
# A pulse with f0 = 5.5·fwidth has no negative frequencies, which would double each mode.
SHARPNESS, PULSE_RATIO, PULSE_WIDTHS = 5.5, 2.2, 6.0


@dataclass(frozen=True)
class Kicks:
    """Each kick leaves the modes in a new mixture: that tells degenerate ones apart."""

    count: int
    pulses_hz: list[float]
    lasts_s: float
    every_s: float

    @classmethod
    def of(cls, sim: Simulation, k: Floats, highest_hz: float) -> Kicks:
        pulses_hz = [0.8 * highest_hz]
        while 0.55 * pulses_hz[-1] > lowest_hz(sim, k):
            pulses_hz.append(pulses_hz[-1] / PULSE_RATIO)
        lasts_s = 2 * PULSE_WIDTHS * SHARPNESS / (math.tau * pulses_hz[-1])
        count = 5 if len(probed_fields(sim, Grid.of(sim))) == 1 else 9
        listens_s = max(LISTEN_PERIODS / highest_hz, 2 / pulses_hz[-1])
        return cls(count, pulses_hz, lasts_s, lasts_s + listens_s)


def kicked_run(sim: Simulation, k: Floats, highest_hz: float) -> Simulation:
    """`k` is in units of 2π/period. The spec's own sources only choose the polarisation."""
    grid, kicks = Grid.of(sim), Kicks.of(sim, k, highest_hz)
    lengths_um = np.array([axis.length_um for axis in grid.axes])
    random, fields = np.random.default_rng(1), probed_fields(sim, grid)
    document: dict[str, Any] = canonical_document(sim) | {"sources": [], "monitors": []}
    document["boundaries"] = {a.name: "bloch" if a.n > 1 else "periodic" for a in grid.axes}
    document["bloch_k_per_um"] = (math.tau * (k - k.round()) / lengths_um).tolist()
    document["run"] = {
        "run_time_s": kicks.count * kicks.every_s,
        "courant": sim.run.courant,
        "shutoff": 0.0,
    }
    for n in range(kicks.count * DIPOLES_PER_KICK):
        place = {"center_um": (random.random(3) * lengths_um).tolist()}
        peak_s = n // DIPOLES_PER_KICK * kicks.every_s + kicks.lasts_s / 2
        for freq_hz in kicks.pulses_hz:
            width_hz = freq_hz / SHARPNESS
            pulse = {"type": "gaussian_pulse", "freq0_hz": freq_hz, "fwidth_hz": width_hz}
            document["sources"].append(
                {"type": "point_dipole", **place, "polarization": fields[n % len(fields)]}
                | {"amplitude": freq_hz / highest_hz}
                | {"source_time": pulse | {"offset": peak_s * math.tau * width_hz}}
            )
    for n in range(PROBES):
        document["monitors"].append(
            {"type": "field_time", "name": f"bands.{n}", "fields": [fields[n % len(fields)]]}
            | {"center_um": (random.random(3) * lengths_um).tolist()}
            | {"interval_steps": max(1, int(1 / (4 * highest_hz * grid.dt_s)))}
        )
    return construct(document)


def probed_fields(sim: Simulation, grid: Grid) -> list[str]:
    """The one component that stands for a single polarisation, or all of H."""
    live = live_components(sim, grid)
    for letter in "HE":
        if len(own := sorted(name for name in live if name[0] == letter)) == 1:
            return own
    return sorted(name for name in live if name[0] == "H")


def lowest_hz(sim: Simulation, k: Floats) -> float:
    """No mode but a static one lies below the light line of the densest medium."""
    grid, materials = Grid.of(sim), Materials.of(sim, 1.0)
    eps = [*materials.table.permittivity_at(1.0).real]
    eps += [medium.permittivity.max() for medium in materials.gridded.values()]
    lengths_um = np.array([axis.length_um for axis in grid.axes])
    per_um = np.linalg.norm((k - k.round()) / lengths_um)
    per_um = per_um if per_um > 1e-9 else 1 / lengths_um[np.array(grid.shape) > 1].max()
    return float(0.8 * C0 / UM * per_um / math.sqrt(max(eps)))
