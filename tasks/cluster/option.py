"""Where the solves of a flow go: to this machine, or to the cluster that it was given."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING

from yeeflow.photonics.layout import Layout, scene_text
from yeeflow.photonics.readiness import check_ready
from yeeflow.schemas.canonical import execution_text
from yeeflow.schemas.cluster import require_cluster
from yeeflow.schemas.issues import YeeflowError
from yeeflow.tasks.progress import report, until_cancelled
from yeeflow.tasks.solve import Solve

if TYPE_CHECKING:
    from yeeflow.tasks.cluster.dispatch import Cluster

active_cluster: ContextVar["Cluster | None"] = ContextVar("active_cluster", default=None)


@contextlib.contextmanager
def on_cluster(address: str | None, folder: Path) -> Iterator[None]:
    """Solves in this block go to the Dask scheduler at `address`. Without one, Dask never loads."""
    if address is None:
        yield
        return
    require_cluster(address)
    report(f"checking the workers of {address}")

    from yeeflow.tasks.cluster.dispatch import Cluster

    with contextlib.closing(Cluster(address, folder)) as cluster:
        until_cancelled(cluster.workers.wait_until_checked)
        token = active_cluster.set(cluster)
        try:
            yield
        finally:
            active_cluster.reset(token)


def start_solve(
    folder: Path,
    sim_text: str,
    scene: str | None,
    device: str,
    reuse: bool,
    threads: int | None,
    memory_bytes: int,
) -> Solve:
    """`scene` is the text of scene.json. `threads` is for this machine; a worker has its own."""
    if cluster := active_cluster.get():
        return cluster.take_solve(folder, sim_text, scene, device, reuse, memory_bytes)
    return Solve(
        folder, sim_text, device, reuse, threads, memory_bytes=memory_bytes, scene_text=scene
    )


def solve_ahead(layout: Layout, folder: Path, device: str) -> None:
    """On a cluster, begin this run now, beside others. Its flow then joins it in `start_solve`."""
    if cluster := active_cluster.get():
        with contextlib.suppress(YeeflowError):  # the run's own flow reports it
            cost = until_cancelled(lambda: check_ready(layout, folder, device))
            sim_text = execution_text(layout.simulation)
            cluster.begin(folder, sim_text, scene_text(layout), device, cost.memory_bytes)
