"""Checks a study's request, so that bad input is refused at once, and starts its flow."""

from yeeflow.convergence.refinement.builders import Builder
from yeeflow.convergence.request import checked_study
from yeeflow.convergence.study_folder import claim_study
from yeeflow.engine.waiting import Folder, folder_for, start_run
from yeeflow.photonics.metrics.loading import MetricLike
from yeeflow.photonics.scene.recognition import AnySpec
from yeeflow.schemas.checks.stages import require_device
from yeeflow.schemas.cluster import require_cluster


def start_study(
    spec: AnySpec | Builder,
    metric: MetricLike,
    atol: float | None,
    rtol: float | None,
    budget_s: float,
    output_dir: Folder | None,
    device: str,
    coarsest_dl_um: float | None = None,
    cluster: str | None = None,
) -> str:
    require_device(device)
    require_cluster(cluster)
    study = checked_study(spec, metric, atol, rtol, budget_s, coarsest_dl_um)
    folder = folder_for(output_dir, "study")
    claim_study(folder, study)
    return start_run(
        "study_flow",
        folder,
        spec=study.subject,
        metric=study.metric,
        atol=atol,
        rtol=rtol,
        budget_s=budget_s,
        device=device,
        coarsest_dl_um=coarsest_dl_um,
        cluster=cluster,
    )
