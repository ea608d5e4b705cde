"""The sweep: the points that were asked for, side by side, and then the search for a best one."""

import contextlib
import contextvars
import threading
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from prefect.exceptions import CancelledRun

from yeeflow.flows.run_flow import run_flow
from yeeflow.photonics.scene.recognition import AnySpec
from yeeflow.photonics.sweeps.answer import answer_of
from yeeflow.photonics.sweeps.design import DEFAULT_BUDGET_POINTS, MAX_POINTS, Goal
from yeeflow.photonics.sweeps.folder import claim_sweep, holds_sweep, write_record
from yeeflow.photonics.sweeps.record import Row
from yeeflow.photonics.sweeps.request import Metrics, Request
from yeeflow.photonics.sweeps.variables import Builder
from yeeflow.results.folder import claim_folder
from yeeflow.results.room import coded_failure
from yeeflow.schemas.issues import YeeflowError
from yeeflow.tasks import sweep as stages
from yeeflow.tasks.active_run import Answer
from yeeflow.tasks.cluster.option import active_cluster, on_cluster
from yeeflow.tasks.progress import report
from yeeflow.tasks.solve import retire_spare_solvers

MISHAPS = ("run-interrupted", "insufficient-disk")


def _claim(folder: Path, arguments: dict[str, Any]) -> None:
    if not holds_sweep(folder):
        claim_folder(folder)


@run_flow("sweep", _claim)
def sweep_flow(
    spec: AnySpec | Builder,
    vary: Mapping[str, Any],
    metrics: Metrics,
    output_dir: str,
    sampling: str = "grid",
    points: int | None = None,
    goal: str | float | None = None,
    budget_points: int = DEFAULT_BUDGET_POINTS,
    device: str = "cpu",
    cluster: str | None = None,
) -> Answer:
    """Measure a spec at many values of its parameters, into one table."""
    folder = Path(output_dir).expanduser().resolve()
    request = stages.check_sweep(spec, vary, metrics, sampling, points, goal, budget_points)
    table = _Table(request, folder, device)
    try:
        with on_cluster(cluster, folder):
            table.fill(request.rows_after(table.sweep))
            table.raise_if_cut_short()
            goal = request.goal
            remark = "" if goal is None else _search(table, goal, request.budget_points)
        files = stages.publish_table(table.sweep, folder)
    except BaseException:
        with contextlib.suppress(OSError):  # finished points are kept, but get no table as yet
            write_record(folder, table.sweep)
        raise
    if not any(row.readings for row in table.sweep.rows) and (first := table.sweep.rows[0].error):
        message = f"Every point failed. The first: {first.message}"
        raise YeeflowError(first.id, message, first.fix, path=first.path)
    return answer_of(table.sweep, request.goal, remark, files)


class _Table:
    def __init__(self, request: Request, folder: Path, device: str) -> None:
        self.sweep = claim_sweep(folder, request.empty_table())
        self._request, self._folder, self._device = request, folder, device
        self._changing = threading.Lock()

    def fill(self, rows: list[Row]) -> None:
        workers = stages.points_at_once(len(rows))
        pool = ThreadPoolExecutor(workers)
        try:
            futures = [
                pool.submit(contextvars.copy_context().run, self.add, row, workers > 1)
                for row in rows
            ]
            report(f"0 of {len(rows)} points", 0)
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                report(f"{done} of {len(rows)} points", done / len(rows))
        finally:
            pool.shutdown(cancel_futures=True)
            retire_spare_solvers()

    def raise_if_cut_short(self) -> None:
        """A point that failed through no fault of its own leaves the sweep unfinished."""
        for row in self.sweep.rows:
            if row.error and row.error.id in MISHAPS:
                message = f"Point {row.point} is missing. {row.error.message}"
                raise YeeflowError.of(row.error.model_copy(update={"message": message}))

    def add(self, row: Row, shared: bool = False) -> None:
        try:
            row = stages.solve_point(self._request, row, self._folder, self._device, shared)
        except CancelledRun:
            raise
        except Exception as error:
            row = row.model_copy(update={"error": coded_failure(error, self._folder).issue})
        if row.error and (cluster := active_cluster.get()):
            cluster.workers.raise_if_lost()  # no fault of this point, and the rest would fail too
        with self._changing:
            self.sweep = self.sweep.with_rows([row])


def _search(table: _Table, goal: Goal, budget_points: int) -> str:
    """Gives why it ended. Points that an earlier search for this goal chose count as spent."""
    spent = sum(row.sought == goal for row in table.sweep.rows)
    for number in range(spent, min(budget_points, spent + MAX_POINTS - len(table.sweep.rows))):
        report(f"search: point {number + 1} of at most {budget_points}", number / budget_points)
        try:
            point = stages.choose_point(table.sweep, goal)
        except YeeflowError as error:
            if error.issue.id != "cannot-emulate":
                raise
            return f"No search was possible: {error.issue.message}"
        if point is None:
            return f"The search ended after {number} points, as it expects no better one."
        table.add(Row(point=table.sweep.rows[-1].point + 1, at=point, sought=goal))
        table.raise_if_cut_short()
    return "The search used up its budget_points; a larger number carries it on."
