"""A Trial: the runs of one setting of the Knobs, and what the metric makes of them."""

from __future__ import annotations

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from yeeflow.convergence.refinement.knobs import Knobs
from yeeflow.convergence.refinement.scales import widest_cell_um
from yeeflow.photonics.layout import layout_of
from yeeflow.photonics.metrics.base import MAIN_RUN, Measurement, Metric
from yeeflow.results.result import Result
from yeeflow.schemas.grid import AXES
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation

if TYPE_CHECKING:
    import xarray as xr


@dataclass(frozen=True)
class Trial:
    """Costs are summed over the runs. Without a measurement, `failure` says why."""

    knobs: Knobs
    sim: Simulation
    shift_um: tuple[float, float, float]
    measurement: Measurement | None
    failure: YeeflowError | None
    decayed: bool  # the fields of every run had rung down when it ended
    cells: int
    cell_steps: int
    stepping_s: float
    setup_s: float
    fitted: bool = False  # some medium is only a fit to its material's data

    @property
    def cell_um(self) -> float:
        return widest_cell_um(self.sim)


class _InSpecCoordinates(Result):
    """A rung's origin moves when its layers grow, but a metric's function knows only the spec's."""

    def __init__(self, folder: Path, shift_um: tuple[float, float, float]) -> None:
        super().__init__(folder)
        self._shift_um = dict(zip(AXES, shift_um, strict=True))

    def __getitem__(self, name: str) -> xr.Dataset:
        data = super().__getitem__(name)
        spatial = {str(key): data.coords[key] for key in data.coords if str(key)[0] in AXES}
        return data.assign_coords(
            {key: x.copy(data=x.values - self._shift_um[key[0]]) for key, x in spatial.items()}
        )


def read_trial(
    metric: Metric,
    knobs: Knobs,
    folders: Mapping[str, Path],
    shift_um: tuple[float, float, float],
    measurement: Measurement | None = None,
) -> Trial:
    """Measure finished runs, unless the `measurement` is given."""
    results = {name: _InSpecCoordinates(folder, shift_um) for name, folder in folders.items()}
    failure, began = None, time.perf_counter()
    try:
        measurement = metric.finite(measurement or metric.reduce(results))
    except YeeflowError as error:
        measurement, failure = None, error
    measuring_s = time.perf_counter() - began  # it is all the work, where modes are solved
    runs = [result.manifest["run"] for result in results.values()]
    cells = math.prod(results[MAIN_RUN].contents.grid.shape)
    return Trial(
        knobs=knobs,
        sim=results[MAIN_RUN].simulation,
        shift_um=shift_um,
        measurement=measurement,
        failure=failure,
        decayed=all(run.get("rang_down") for run in runs),
        cells=cells,
        cell_steps=cells * sum(run["steps_run"] for run in runs),
        stepping_s=sum(run["wall_seconds"] for run in runs),
        fitted=any(fit.error > 0 for fit in layout_of(results[MAIN_RUN]).fits),
        setup_s=measuring_s + sum(run["setup_seconds"] for run in runs),
    )
