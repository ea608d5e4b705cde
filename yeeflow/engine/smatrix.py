"""Checks the request for an S-matrix, so that bad input is refused at once, and starts its flow."""

from collections.abc import Iterable, Sequence

from yeeflow.engine.waiting import Folder, folder_for, start_run
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.ports.channels import channels_of, find_channels
from yeeflow.photonics.ports.folder import check_folder
from yeeflow.photonics.scene.recognition import AnySpec
from yeeflow.schemas.checks.stages import require_device
from yeeflow.schemas.cluster import require_cluster
from yeeflow.schemas.issues import YeeflowError


def start_smatrix(
    spec: AnySpec,
    ports: Sequence[str] | str | None,
    output_dir: Folder | None,
    device: str,
    cluster: str | None = None,
) -> str:
    require_device(device)
    require_cluster(cluster)
    names = _port_names(ports)
    layout = lay_out(spec)
    channels = channels_of(layout)
    for name in names:
        find_channels(channels, name, "ports")
    folder = folder_for(output_dir, "smatrix")
    check_folder(folder, layout, names)
    subject = layout.scene or layout.simulation
    return start_run(
        "smatrix_flow", folder, spec=subject, ports=names, device=device, cluster=cluster
    )


def _port_names(ports: object) -> list[str]:
    if ports is None:
        return []
    names = list(ports) if isinstance(ports, Iterable) and not isinstance(ports, str) else [ports]
    if not all(isinstance(name, str) for name in names):
        message = f"{ports!r:.200} does not name ports."
        fix = 'Give a list of names, each as "port" or "port:mode".'
        raise YeeflowError("invalid-argument", message, fix, path="ports")
    return [str(name) for name in names]
