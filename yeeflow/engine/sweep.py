"""Checks a sweep's request, so that bad input is refused at once, and starts its flow."""

from collections.abc import Mapping
from typing import Any

from yeeflow.engine.waiting import Folder, folder_for, start_run
from yeeflow.schemas.checks.stages import require_device
from yeeflow.schemas.cluster import require_cluster


def start_sweep(
    spec: Any,
    vary: Mapping[str, Any],
    metrics: Any,
    output_dir: Folder | None,
    device: str,
    cluster: str | None = None,
    **design: Any,
) -> str:
    """The id of the run. `design` has the flow's sampling, points, goal and budget_points."""
    from yeeflow.photonics.sweeps.folder import earlier_sweep
    from yeeflow.photonics.sweeps.point import check_some_points
    from yeeflow.photonics.sweeps.request import checked_request

    require_device(device)
    require_cluster(cluster)
    request, folder = (
        checked_request(spec, vary, metrics, **design),
        folder_for(output_dir, "sweep"),
    )
    check_some_points(request, folder, device)
    request.rows_after(earlier_sweep(folder, request.empty_table()))
    checked = {"spec": request.family.subject, "vary": vary, "metrics": request.metrics}
    return start_run(
        "sweep_flow", folder, None, **checked, **design, device=device, cluster=cluster
    )
