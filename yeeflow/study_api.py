"""The Python call that runs a convergence study."""

from pathlib import Path

from yeeflow.convergence.evidence import DEFAULT_BUDGET_S, Evidence
from yeeflow.convergence.refinement.builders import Builder
from yeeflow.convergence.study_folder import read_evidence
from yeeflow.engine.study import start_study
from yeeflow.engine.waiting import Folder, finish
from yeeflow.photonics.metrics.loading import MetricLike
from yeeflow.photonics.scene.recognition import AnySpec


def converge(
    spec: AnySpec | Builder,
    metric: MetricLike,
    atol: float | None = None,
    rtol: float | None = None,
    budget_s: float = DEFAULT_BUDGET_S,
    output_dir: Folder | None = None,
    device: str = "cpu",
    coarsest_dl_um: float | None = None,
    cluster: str | None = None,
) -> Evidence:
    """Refine until the metric's uncertainty is within atol + rtol·|value|; by default, 1%.

    `spec` may be a builder: a function that gives a spec for a cell size in µm, first called near
    `coarsest_dl_um` if that is given. `metric` may be any function of a Result. Check the `verdict`
    of the answer. Calling again with the same `output_dir` carries the study on. With `cluster`,
    the address of a Dask scheduler, its workers solve the rungs.
    """
    run_id = start_study(
        spec, metric, atol, rtol, budget_s, output_dir, device, coarsest_dl_um, cluster
    )
    return read_evidence(Path(finish(run_id).output_dir))
