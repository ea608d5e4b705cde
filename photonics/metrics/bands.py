"""The `bands` metric: a photonic crystal's band diagram, from one run per Bloch vector."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from pydantic import Field

from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, Metric, unsupported
from yeeflow.photonics.metrics.fields.block_pencil import lasting_frequencies_hz
from yeeflow.photonics.metrics.fields.regions import live_components
from yeeflow.photonics.metrics.probe_traces import even_trace
from yeeflow.photonics.metrics.spectrum import require_source
from yeeflow.raster.materials import Materials
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.canonical import canonical_document
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.spec import construct
from yeeflow.schemas.wire import Simulation
from yeeflow.schemas.wire.base import Float, Int, Positive, Triple

if TYPE_CHECKING:
    from yeeflow.results.result import Result

MAX_RUNS = 200
PROBES, DIPOLES_PER_KICK = 10, 3
LISTEN_PERIODS = 50  # of highest_hz, after each kick
# A pulse with f0 = 5.5·fwidth has no negative frequencies, which would double each mode.
SHARPNESS, PULSE_RATIO, PULSE_WIDTHS = 5.5, 2.2, 6.0
NEAREST_TO_GAMMA = 0.01


class BandsMetric(Metric):
    """The lowest bands of a lossless periodic cell, in the polarisation of its sources."""

    kind: Literal["bands"] = "bands"
    path: Annotated[tuple[Triple[Float], ...], Field(min_length=1, max_length=MAX_RUNS)] = Field(
        description="Bloch vectors in units of 2π/period on each axis: X is [0.5, 0, 0]."
    )
    points_between: Annotated[Int, Field(ge=0, le=MAX_RUNS)] = 0
    count: Annotated[Int, Field(ge=1, le=24)] = Field(default=3, description="How many bands.")
    highest_hz: Positive = Field(description="Somewhat above the top of the highest band wanted.")

    @property
    def label(self) -> str:
        return f"the lowest {self.count} bands at {len(self.bloch_vectors)} Bloch vectors"

    @property
    def bloch_vectors(self) -> Floats:
        legs = [np.linspace(*ends, self.points_between + 1, False) for ends in pairwise(self.path)]
        return np.vstack([*legs, self.path[-1]])

    def check(self, sim: Simulation) -> None:
        require_source(sim)
        grid, vectors = Grid.of(sim), self.bloch_vectors
        if not all(axis.wraps for axis in grid.axes):
            message = "Bands are those of a cell that is periodic along every axis."
            fix = "For a slab, set bloch_k_per_um and use resonances."
            raise unsupported(message, fix, "boundaries")
        if Materials.of(sim, self.highest_hz).metal.any() or any(
            structure.medium.lossy or structure.medium.pec for structure in sim.structures
        ):
            message = "Bands are counted only in lossless dielectrics."
            raise unsupported(message, "Set bloch_k_per_um and use resonances.", "structures")
        distances = np.abs(vectors - vectors.round()).max(axis=1)
        if len(vectors) > MAX_RUNS or ((distances > 1e-12) & (distances < NEAREST_TO_GAMMA)).any():
            message = f"metric.path has {len(vectors)} points, or one very near Γ but not on it."
            fix = f"Use {MAX_RUNS} at most, each on Γ or {NEAREST_TO_GAMMA} or more from it."
            raise unsupported(message, fix, "metric.path")
        if vectors[:, np.array(grid.shape) == 1].any() or grid.has_flat_bloch_axis:
            message = "metric.path, or the spec's own Bloch vector, leaves the plane of the scene."
            raise unsupported(message, "Give 0 for each one-cell axis.", "metric.path")
        if (
            4 * self.highest_hz * grid.dt_s > 1
            or self.highest_hz < _lowest_hz(sim, np.zeros(3)) / 9
        ):
            message = f"metric.highest_hz is {self.highest_hz:.6g}, far from this cell's bands."
            raise unsupported(message, "Give about c/period, in Hz.", "metric.highest_hz")

    def runs(self, sim: Simulation) -> dict[str, Simulation]:
        return {_name(n): self._run_at(sim, k) for n, k in enumerate(self.bloch_vectors)}

    def reduce(self, results: Mapping[str, Result]) -> Measurement:
        rows = [self._bands(results[_name(n)], k) for n, k in enumerate(self.bloch_vectors)]
        return Measurement(tuple(np.concatenate(rows).tolist()), False, "Hz")

    def remark(self, measured: Measurement) -> str:
        return f"Values come {self.count} bands at a time, along the path."

    def _run_at(self, sim: Simulation, k: Floats) -> Simulation:
        grid, kicks = Grid.of(sim), _Kicks.of(sim, k, self.highest_hz)
        lengths_um = np.array([axis.length_um for axis in grid.axes])
        random, fields = np.random.default_rng(1), _fields(sim, grid)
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
                    | {"amplitude": freq_hz / self.highest_hz}
                    | {"source_time": pulse | {"offset": peak_s * math.tau * width_hz}}
                )
        for n in range(PROBES):
            document["monitors"].append(
                {"type": "field_time", "name": f"bands.{n}", "fields": [fields[n % len(fields)]]}
                | {"center_um": (random.random(3) * lengths_um).tolist()}
                | {"interval_steps": max(1, int(1 / (4 * self.highest_hz * grid.dt_s)))}
            )
        return construct(document)

    def _bands(self, result: Result, k: Floats) -> Floats:
        sim = result.simulation
        kicks = _Kicks.of(sim, k, self.highest_hz)
        traces = [even_trace(result, name, result.entry(name).components[0]) for name in result]
        times_s, values = traces[0][0], np.array([trace for _, trace in traces], float)
        kick, since_s = np.divmod(times_s, kicks.every_s)
        windows = [values[:, (kick == n) & (since_s > kicks.lasts_s)] for n in range(kicks.count)]
        found = lasting_frequencies_hz(windows, times_s[1] - times_s[0])
        found = found[(found > _lowest_hz(sim, k)) & (found < self.highest_hz)]
        if (
            len(found) >= kicks.count
            and (found[kicks.count - 1 :] < 1.00001 * found[: 1 - kicks.count]).any()
        ):
            message = f"At k = {k.tolist()}, {kicks.count} or more bands meet: too many to count."
            raise unsupported(message, "Move that point a little.", "metric.path")
        if np.allclose(k, k.round(), rtol=0, atol=1e-12):
            # At Γ there are static fields, one for each polarisation.
            found = np.append(np.zeros(1 + (len(_fields(sim, Grid.of(sim))) > 1)), found)
        if len(found) < self.count:
            message = f"At k = {k.tolist()}, only {len(found)} bands lie below highest_hz."
            raise YeeflowError("no-resonance", message, "Raise it, or lower count.", path="metric")
        return found[: self.count]


@dataclass(frozen=True)
class _Kicks:
    """Each kick leaves the modes in a new mixture: that tells degenerate ones apart."""

    count: int
    pulses_hz: list[float]
    lasts_s: float
    every_s: float

    @classmethod
    def of(cls, sim: Simulation, k: Floats, highest_hz: float) -> _Kicks:
        pulses_hz = [0.8 * highest_hz]
        while 0.55 * pulses_hz[-1] > _lowest_hz(sim, k):
            pulses_hz.append(pulses_hz[-1] / PULSE_RATIO)
        lasts_s = 2 * PULSE_WIDTHS * SHARPNESS / (math.tau * pulses_hz[-1])
        count = 5 if len(_fields(sim, Grid.of(sim))) == 1 else 9
        listens_s = max(LISTEN_PERIODS / highest_hz, 2 / pulses_hz[-1])
        return cls(count, pulses_hz, lasts_s, lasts_s + listens_s)


def _name(index: int) -> str:
    return f"k{index}" if index else MAIN_RUN


def _fields(sim: Simulation, grid: Grid) -> list[str]:
    """The one component that stands for a single polarisation, or all of H."""
    live = live_components(sim, grid)
    for letter in "HE":
        if len(own := sorted(name for name in live if name[0] == letter)) == 1:
            return own
    return sorted(name for name in live if name[0] == "H")


def _lowest_hz(sim: Simulation, k: Floats) -> float:
    """No mode but a static one lies below the light line of the densest medium."""
    grid, materials = Grid.of(sim), Materials.of(sim, 1.0)
    eps = [*materials.table.permittivity_at(1.0).real]
    eps += [medium.permittivity.max() for medium in materials.gridded.values()]
    lengths_um = np.array([axis.length_um for axis in grid.axes])
    per_um = np.linalg.norm((k - k.round()) / lengths_um)
    per_um = per_um if per_um > 1e-9 else 1 / lengths_um[np.array(grid.shape) > 1].max()
    return float(0.8 * C0 / UM * per_um / math.sqrt(max(eps)))
