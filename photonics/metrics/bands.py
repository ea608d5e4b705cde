"""The `bands` metric: a photonic crystal's band diagram, from one run per Bloch vector."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from yeeflow.photonics.metrics.band_kicks import Kicks, kicked_run, lowest_hz, probed_fields
from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, Metric, unsupported
from yeeflow.photonics.metrics.fields.block_pencil import lasting_frequencies_hz
from yeeflow.photonics.metrics.probe_traces import even_trace
from yeeflow.photonics.metrics.spectrum import require_source
from yeeflow.raster.materials import Materials
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation
from yeeflow.schemas.wire.base import Float, Int, Positive, Triple

if TYPE_CHECKING:
    from yeeflow.results.result import Result

MAX_RUNS = 200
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
        if 4 * self.highest_hz * grid.dt_s > 1 or self.highest_hz < lowest_hz(sim, np.zeros(3)) / 9:
            message = f"metric.highest_hz is {self.highest_hz:.6g}, far from this cell's bands."
            raise unsupported(message, "Give about c/period, in Hz.", "metric.highest_hz")

    def runs(self, sim: Simulation) -> dict[str, Simulation]:
        return {
            _name(n): kicked_run(sim, k, self.highest_hz) for n, k in enumerate(self.bloch_vectors)
        }

    def reduce(self, results: Mapping[str, Result]) -> Measurement:
        rows = [self._bands(results[_name(n)], k) for n, k in enumerate(self.bloch_vectors)]
        return Measurement(tuple(np.concatenate(rows).tolist()), False, "Hz")

    def remark(self, measured: Measurement) -> str:
        return f"Values come {self.count} bands at a time, along the path."

    def _bands(self, result: Result, k: Floats) -> Floats:
        sim = result.simulation
        kicks = Kicks.of(sim, k, self.highest_hz)
        traces = [even_trace(result, name, result.entry(name).components[0]) for name in result]
        times_s, values = traces[0][0], np.array([trace for _, trace in traces], float)
        kick, since_s = np.divmod(times_s, kicks.every_s)
        windows = [values[:, (kick == n) & (since_s > kicks.lasts_s)] for n in range(kicks.count)]
        found = lasting_frequencies_hz(windows, times_s[1] - times_s[0])
        found = found[(found > lowest_hz(sim, k)) & (found < self.highest_hz)]
        if (
            len(found) >= kicks.count
            and (found[kicks.count - 1 :] < 1.00001 * found[: 1 - kicks.count]).any()
        ):
            message = f"At k = {k.tolist()}, {kicks.count} or more bands meet: too many to count."
            raise unsupported(message, "Move that point a little.", "metric.path")
        if np.allclose(k, k.round(), rtol=0, atol=1e-12):
            # At Γ there are static fields, one for each polarisation.
            found = np.append(np.zeros(1 + (len(probed_fields(sim, Grid.of(sim))) > 1)), found)
        if len(found) < self.count:
            message = f"At k = {k.tolist()}, only {len(found)} bands lie below highest_hz."
            raise YeeflowError("no-resonance", message, "Raise it, or lower count.", path="metric")
        return found[: self.count]


def _name(index: int) -> str:
    return f"k{index}" if index else MAIN_RUN
