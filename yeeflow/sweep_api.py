"""The Python calls that run a sweep and read one."""

from collections.abc import Mapping
from typing import Any

from yeeflow.engine.sweep import start_sweep
from yeeflow.engine.waiting import Folder, finish, folder_for
from yeeflow.photonics.scene.recognition import AnySpec
from yeeflow.photonics.sweeps.design import DEFAULT_BUDGET_POINTS, Goal, Sampling
from yeeflow.photonics.sweeps.folder import read_sweep
from yeeflow.photonics.sweeps.record import Sweep
from yeeflow.photonics.sweeps.request import Metrics
from yeeflow.photonics.sweeps.variables import Builder


def sweep(
    spec: AnySpec | Builder,
    vary: Mapping[str, Any],
    metrics: Metrics,
    sampling: Sampling = "grid",
    points: int | None = None,
    goal: Goal | None = None,
    budget_points: int = DEFAULT_BUDGET_POINTS,
    output_dir: Folder | None = None,
    device: str = "cpu",
    cluster: str | None = None,
) -> Sweep:
    """Measure a spec at many values of its parameters. The answer's `data` is an xarray Dataset.

    `spec` may be a builder: a function that takes the names in `vary` and gives a spec. A metric
    may be any function of a Result. A point that fails has NaN values, and its reason in `error`.
    With `cluster`, the address of a Dask scheduler, its workers solve the points.
    """
    design = {"sampling": sampling, "points": points, "goal": goal, "budget_points": budget_points}
    run_id = start_sweep(spec, vary, metrics, output_dir, device, cluster, **design)
    return open_sweep(finish(run_id).output_dir)


def open_sweep(folder: Folder) -> Sweep:
    """Read a sweep's folder. Raises YeeflowError `result-unreadable`."""
    return read_sweep(folder_for(folder, "sweep"))
