"""One point of a sweep: the runs that its metrics need, and what they make of them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from yeeflow.photonics.layout import Layout, holding, scene_text
from yeeflow.photonics.metrics.base import Metric
from yeeflow.photonics.metrics.loading import layout_for
from yeeflow.photonics.readiness import check_ready
from yeeflow.photonics.scene.recognition import AnySpec
from yeeflow.photonics.sweeps.folder import RUNS_FOLDER
from yeeflow.photonics.sweeps.record import STAIRCASED, Reading, Row
from yeeflow.photonics.sweeps.request import Request
from yeeflow.results.findings import result_issues
from yeeflow.results.result import Result
from yeeflow.schemas.canonical import execution_text, text_digest
from yeeflow.schemas.estimate import Estimate
from yeeflow.schemas.issues import YeeflowError

# Takes the folder, sim.json, scene.json and the cost. Gives whether a solve was reused.
Solver = Callable[[Path, str, str | None, Estimate], bool]
TRIAL_POINTS = 5
CUT_SHORT = "A run ended before its fields rang down."


def check_some_points(request: Request, folder: Path, device: str) -> None:
    """Refuse a metric that none of a few spread points supports. Other failures stay local."""
    last = len(request.points) - 1
    picks = sorted({last * step // (TRIAL_POINTS - 1) for step in range(TRIAL_POINTS)})
    for metric in request.metrics.values():
        errors = []
        for pick in picks:
            try:
                layout = layout_for(request.family.at(request.points[pick]), metric)
                for sim in metric.runs_of(layout).values():
                    check_ready(holding(layout, sim), folder, device)
                break
            except YeeflowError as error:
                errors.append(error)
        else:
            raise errors[0]


class PointRuns:
    """Metrics that need the same run share it."""

    def __init__(self, row: Row, folder: Path, device: str, solver: Solver) -> None:
        self._row, self._folder, self._device, self._solver = row, folder, device, solver
        self._outcomes: dict[str, Result | YeeflowError] = {}
        self._solved: list[Result] = []
        self._warnings: dict[str, None] = {}

    def measure(self, request: Request) -> Row:
        """Raises if no metric can be measured."""
        spec, readings, errors = request.family.at(self._row.at), {}, []
        for name, metric in request.metrics.items():
            try:
                readings[name] = self._reading(spec, metric)
            except YeeflowError as error:
                errors.append(error)
        if not readings:
            raise errors[0]
        results = [each for each in self._outcomes.values() if isinstance(each, Result)]
        if request.family.moves_shapes and not all(r.simulation.subpixel for r in results):
            self._warnings[STAIRCASED] = None
        runs: list[dict[str, Any]] = [result.manifest["run"] for result in self._solved]
        found = {
            "readings": readings,
            "error": errors[0].issue if errors else None,
            "warning": " ".join(self._warnings) or None,
            "folder": results[0].folder.relative_to(self._folder).as_posix() if results else None,
            "reused": bool(results) and not runs,
            "solver_s": sum(run["setup_seconds"] + run["wall_seconds"] for run in runs),
        }
        return self._row.model_copy(update=found)

    def _reading(self, spec: AnySpec, metric: Metric) -> Reading:
        layout = layout_for(spec, metric)
        runs = metric.runs_of(layout)
        results = {name: self._result(holding(layout, sim)) for name, sim in runs.items()}
        measured = metric.finite(metric.reduce(results))
        if metric.needs_decay and not all(r.manifest["run"]["rang_down"] for r in results.values()):
            self._warnings[CUT_SHORT] = None
        freqs_hz = list(measured.freqs_hz) if measured.freqs_hz else None
        return Reading(value=measured.value, unit=measured.unit, freqs_hz=freqs_hz)

    def _result(self, layout: Layout) -> Result:
        text = execution_text(layout.simulation)
        if text not in self._outcomes:
            try:
                self._outcomes[text] = self._solve(layout, text)
            except YeeflowError as error:
                self._outcomes[text] = error
        if isinstance(outcome := self._outcomes[text], YeeflowError):
            raise outcome
        return outcome

    def _solve(self, layout: Layout, text: str) -> Result:
        place = self._folder / RUNS_FOLDER / f"{self._row.point:03d}_{text_digest(text)[:10]}"
        cost = check_ready(layout, place, self._device)
        reused = self._solver(place, text, scene_text(layout), cost)
        result = Result(place)
        if not reused:
            self._solved.append(result)
        if result.contents.run.aborted:
            raise YeeflowError.of(
                *(i for i in result_issues(result, False) if i.id == "run-aborted")
            )
        return result
