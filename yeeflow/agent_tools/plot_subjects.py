"""Works out what `plot_result` was pointed at, and which drawing fits it."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from yeeflow.agent_tools import selection
from yeeflow.agent_tools.arguments import DEFAULT_WAIT_S
from yeeflow.convergence.evidence import Evidence
from yeeflow.convergence.pictures import draw_ladder
from yeeflow.convergence.report import evidence_for
from yeeflow.convergence.study_folder import binding_problems, evidence_in
from yeeflow.engine.measuring import results_for
from yeeflow.engine.waiting import folder_for
from yeeflow.photonics.metrics.far_field import FarFieldMetric
from yeeflow.photonics.metrics.loading import load_metric
from yeeflow.photonics.plots import curves, far_field, modes, monitors, smatrix
from yeeflow.photonics.plots.canvas import Drawing, label, new_figure
from yeeflow.photonics.plots.curves import Chart, Part
from yeeflow.photonics.plots.field_cuts import FieldCut
from yeeflow.photonics.plots.fields import FieldView, draw_field
from yeeflow.photonics.ports.matrix_file import MATRIX_FILE, read_matrix
from yeeflow.photonics.sweeps.folder import holds_sweep, read_sweep
from yeeflow.photonics.touchstone.files import read_touchstone
from yeeflow.photonics.touchstone.network import Network
from yeeflow.results.result import Result
from yeeflow.schemas.issues import YeeflowError

Drawer = Callable[[], Drawing]
_OF_FIELDS = ("field", "wavelength_um", "time_s", "axis", "position_um")


@dataclass(frozen=True)
class View:
    monitor: str | None
    metric: Any
    field: str | None
    part: Part | None
    wavelength_um: float | None
    time_s: float | None
    axis: str | None
    position_um: float | None
    animated: bool

    def only(self, subject: str, *names: str) -> None:
        """An argument that would be ignored is refused, lest the picture be misread."""
        for name in ("monitor", "metric", "part", *_OF_FIELDS):
            if name not in names and getattr(self, name) is not None:
                fix = f"Leave it out. This plot takes {', '.join(names)}."
                raise _refusal(f"{name} means nothing for {subject}.", fix, name)

    def of_powers(self, chart: Chart) -> Chart:
        if self.part not in (None, "real", "db"):
            raise _refusal(f"{chart.quantity} is real.", 'Use part "db", or none.', "part")
        return chart.in_decibels() if self.part == "db" else chart


def drawer_for(source: str | Path | None, compare: Sequence[str | Path], view: View) -> Drawer:
    """Any solve that a metric needs is waited for here, so that drawing is quick."""
    paths = [folder_for(each, "") for each in (source or selection.latest(), *compare)]
    found = [_subject(path, view, bool(compare)) for path in paths]
    if len(charts := [each for each in found if isinstance(each, Chart)]) == len(found):
        names = [label(path.name, 28) for path in paths]
        names = [f"{n} ({i + 1})" if names.count(n) > 1 else n for i, n in enumerate(names)]
        return partial(curves.draw_charts, dict(zip(names, charts, strict=True)))
    if compare or isinstance(found[0], Chart):
        fix = "Compare spectra, traces, lines of a field, or S-matrices."
        raise _refusal("This kind of plot cannot be compared.", fix, "compare")
    return found[0]


def _subject(path: Path, view: View, compared: bool) -> Chart | Drawer:
    if path.suffix.lower() == ".npz":
        view.only("modes", "field", "part")
        return partial(modes.draw_modes, path, view.field, view.part)
    if holds_sweep(path):
        from yeeflow.photonics.plots.sweeps import draw_sweep  # it loads scikit-learn

        view.only("a sweep", "metric", "wavelength_um")
        name = None if view.metric is None else str(view.metric)
        return partial(draw_sweep, read_sweep(path), name, view.wavelength_um)
    if network := _network(path):
        view.only("an S-matrix", "part", *["wavelength_um"] * (not compared))
        if compared:
            return smatrix.smatrix_chart(network, view.part)
        return partial(smatrix.draw_smatrix, network, view.part, view.wavelength_um)
    result = Result(path)
    if view.metric is not None:
        return _of_metric(result, view, compared)
    named = view.monitor or any(getattr(view, name) is not None for name in _OF_FIELDS)
    if not (named or view.animated) and (evidence := _bound_evidence(result)):
        return _of_evidence(evidence, view, compared)
    return _of_monitor(result, view, compared)


def _network(path: Path) -> Network | None:
    if os.path.isfile(path / MATRIX_FILE):  # noqa: PTH113 (it never raises)
        s = read_matrix(path)
        return Network.of(s.f.values, s.values, names=s.port_out.values.tolist())
    is_touchstone = re.fullmatch(r"\.(s[0-9]+p|ts)", path.suffix.lower())
    return read_touchstone(path)[0] if is_touchstone else None


def _bound_evidence(result: Result) -> Evidence | None:
    evidence = evidence_in(result.folder)
    if evidence and evidence.value is not None and not binding_problems(result.folder, evidence):
        return evidence
    return None


def _of_evidence(evidence: Evidence, view: View, compared: bool) -> Chart | Drawer:
    words = f"The study is {evidence.verdict.replace('_', ' ')}."
    if compared or np.size(evidence.value or 0) > 1:
        band = " The band is its 95% uncertainty." * (evidence.uncertainty is not None)
        numbers = evidence.value, evidence.freqs_hz, evidence.uncertainty
        chart = curves.metric_chart(evidence.metric_name, evidence.unit, words + band, *numbers)
        return view.of_powers(chart)
    view.only("a study's ladder", "metric")

    def ladder() -> Drawing:
        figure = new_figure(7, 4.4)
        draw_ladder(figure.subplots(), evidence)
        figure.suptitle(label(evidence.metric_name, 80))
        return Drawing(figure, f"The value on each mesh. {words} {evidence.sentence[:1000]}")

    return ladder


def _of_metric(result: Result, view: View, compared: bool) -> Chart | Drawer:
    metric = load_metric(view.metric)
    if isinstance(metric, FarFieldMetric) and not (metric.numerical_aperture or metric.toward):
        view.only("a far field", "metric", "part", "wavelength_um")
        metric = far_field.pattern_metric(metric)
        results = results_for(metric, result, "cpu", DEFAULT_WAIT_S)
        db = view.part == "db"
        return partial(far_field.draw_far_field, metric, results, view.wavelength_um, db)
    view.only("a metric", "metric", "part")
    has_evidence, words = evidence_for(result, metric)
    if has_evidence and (evidence := _bound_evidence(result)):
        return _of_evidence(evidence, view, compared)
    got = metric.finite(metric.reduce(results_for(metric, result, "cpu", DEFAULT_WAIT_S)))
    words = f"{metric.remark(got)} {words}".strip()[:1000]
    return view.of_powers(
        curves.metric_chart(metric.label, got.unit, words, got.values, got.freqs_hz)
    )


def _of_monitor(result: Result, view: View, compared: bool) -> Chart | Drawer:
    if not result.entries:
        raise YeeflowError("unknown-monitor", "The result has no monitors.", "Add one, and run it.")
    wants_field = view.animated or any(getattr(view, name) is not None for name in _OF_FIELDS)
    order = ["flux", "field_dft", "field_snapshot", "field_time"]
    if wants_field:
        order = order[1:] + order[:1]
    if view.time_s is not None or view.animated:
        order.insert(0, "field_snapshot")
    usual = min(result.entries.values(), key=lambda each: order.index(each.type))
    entry = usual if view.monitor is None else result.entry(view.monitor)
    if entry.type == "flux":
        view.only("a flux monitor", "monitor", "part")
        every = [each.name for each in result.entries.values() if each.type == "flux"]
        return view.of_powers(monitors.flux_chart(result, [entry.name] if view.monitor else every))
    if all(len(cells) == 1 for cells in entry.cells):
        view.only("a monitor of one point", "monitor", "field", "part")
        return monitors.point_chart(result, entry.name, view.field, view.part)
    data = FieldCut.of(result, entry.name, view.axis, view.position_um)
    field = FieldView.of(
        data, view.field, view.part, data.sample_at(view.wavelength_um, view.time_s)
    )
    return field.chart() if compared else partial(draw_field, field, view.animated)


def _refusal(message: str, fix: str, path: str) -> YeeflowError:
    return YeeflowError("invalid-argument", message, fix, path=path)
