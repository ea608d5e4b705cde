"""The stages of a sweep. A point is one task, since a subflow costs more than a small solve."""

from pathlib import Path

from yeeflow.photonics.sweeps.design import Goal, Point
from yeeflow.photonics.sweeps.folder import write_sweep
from yeeflow.photonics.sweeps.point import PointRuns
from yeeflow.photonics.sweeps.record import Row, Sweep
from yeeflow.photonics.sweeps.request import Request, checked_request
from yeeflow.photonics.sweeps.samples import Samples
from yeeflow.results.room import machine_memory_bytes
from yeeflow.schemas.estimate import Estimate
from yeeflow.schemas.machine import own_cores
from yeeflow.tasks.cluster.option import active_cluster, start_solve
from yeeflow.tasks.progress import markdown_text, publish_markdown, raise_if_cancelled
from yeeflow.tasks.stage import stage

SMALL_CELLS = 2_000_000
SMALL_BYTES = 2**30
ARTIFACT_ROWS = 200

check_sweep = stage("check sweep")(checked_request)


def points_at_once(points: int) -> int:
    if cluster := active_cluster.get():  # while a point solves, the worker's next is laid out
        return max(1, min(2 * len(cluster.workers), points))
    return max(1, min(own_cores(), points, machine_memory_bytes() // (2 * SMALL_BYTES)))


@stage("sweep point", was_cached=lambda row: row.reused)
def solve_point(request: Request, row: Row, folder: Path, device: str, shared: bool) -> Row:
    """Check, solve and measure one point. A finished solve is reused."""

    def solver(place: Path, sim_text: str, scene_text: str | None, cost: Estimate) -> bool:
        small = cost.num_cells <= SMALL_CELLS and cost.memory_bytes <= SMALL_BYTES
        threads = 1 if shared and small and device == "cpu" else None
        raise_if_cancelled()
        solve = start_solve(place, sim_text, scene_text, device, True, threads, cost.memory_bytes)
        return solve.wait(lambda _: raise_if_cancelled())

    return PointRuns(row, folder, device, solver).measure(request)


@stage("choose next point")
def choose_point(sweep: Sweep, goal: Goal) -> Point | None:
    """The point of greatest expected improvement, unless it has been solved."""
    from yeeflow.photonics.sweeps.emulator import Emulator  # scikit-learn takes a second to load
    from yeeflow.photonics.sweeps.search import next_point

    samples = Samples.of(sweep)
    samples.check_enough()
    return next_point(samples, Emulator.fit(samples.cube, samples.y), goal)


@stage("publish table")
def publish_table(sweep: Sweep, folder: Path) -> list[Path]:
    """Write the table as HDF5 and CSV."""
    files = write_sweep(folder, sweep)
    cells = sweep.cells(ARTIFACT_ROWS)
    heading, *lines = (f"| {' | '.join(map(markdown_text, line))} |" for line in cells)
    publish_markdown("yeeflow-sweep", "\n".join([heading, "|---" * len(cells[0]) + "|", *lines]))
    return files
