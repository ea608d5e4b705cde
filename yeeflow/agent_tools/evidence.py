"""Tools that turn results into numbers, and numbers into evidence."""

import math
import os
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field

from yeeflow.agent_tools import selection, server_options
from yeeflow.agent_tools.arguments import DEFAULT_WAIT_S, Device, OutputDir, WaitSeconds
from yeeflow.agent_tools.runs import RunAnswer, wait_for_new
from yeeflow.agent_tools.selection import ResultDir
from yeeflow.agent_tools.specs import SpecArgument
from yeeflow.convergence.evidence import DEFAULT_BUDGET_S, Numbers
from yeeflow.convergence.report import ConvergenceReport, StudyKeys, evidence_for, report_on
from yeeflow.engine.measuring import results_for
from yeeflow.engine.waiting import folder_for
from yeeflow.results.folder import EVIDENCE_FILE

MetricArgument = Annotated[
    dict[str, Any] | str,
    Field(
        description='Such as {"kind": "flux", "terms": {"T": 1}, "normalize": "incident"}. '
        'get_schema("Metric") lists the kinds, such as s_parameter, mode, resonance and far_field.'
    ),
]


class RingingMode(BaseModel):
    """`q` is None for a mode that does not decay. `error_hz` is the inversion's, not the mesh's."""

    frequency_hz: float
    q: float | None
    amplitude: float
    error_hz: float | None


class Measured(BaseModel):
    """For a spectrum, `value` runs along `freqs_hz`."""

    value: Numbers
    unit: str | None
    freqs_hz: list[float] | None
    metric_name: str
    has_evidence: bool
    interpretation: str
    modes: list[RingingMode] | None = None


class StudyAnswer(StudyKeys, RunAnswer):
    files: list[str] | None = None


def measure(
    metric: MetricArgument,
    result_dir: ResultDir = None,
    device: Device = "cpu",
    wait_s: WaitSeconds = DEFAULT_WAIT_S,
) -> Measured:
    """A number or a spectrum from one result, with no error bar: run_convergence gives that.

    Other runs that the metric needs, such as a background or a Scene with more monitors, are
    solved first, on `device`.
    """
    from yeeflow.photonics.metrics.loading import load_metric  # slow to import, as below

    wanted, result = load_metric(metric), selection.current(result_dir)
    measured = wanted.finite(wanted.reduce(results_for(wanted, result, device, wait_s)))
    has_evidence, words = evidence_for(result, wanted)
    modes = [
        RingingMode(
            frequency_hz=mode.frequency_hz,
            q=mode.q if math.isfinite(mode.q) else None,
            amplitude=mode.amplitude,
            error_hz=mode.error_hz if math.isfinite(mode.error_hz) else None,
        )
        for mode in measured.modes
    ]
    return Measured(
        modes=modes or None,
        value=measured.value,
        unit=measured.unit,
        freqs_hz=list(measured.freqs_hz) if measured.freqs_hz else None,
        metric_name=wanted.label,
        has_evidence=has_evidence,
        interpretation=" ".join(filter(None, (wanted.remark(measured), words))),
    )


def run_convergence(
    spec: SpecArgument,
    metric: MetricArgument,
    atol: Annotated[float | None, Field(ge=0, description="In the metric's unit.")] = None,
    rtol: Annotated[float | None, Field(ge=0, description="With neither tolerance, 0.01.")] = None,
    budget_s: Annotated[float, Field(description="Wall time for the study.")] = DEFAULT_BUDGET_S,
    output_dir: OutputDir = None,
    device: Device = "cpu",
    wait_s: WaitSeconds = DEFAULT_WAIT_S,
) -> StudyAnswer:
    """Give a metric's value ± uncertainty (95%), or say that it cannot be had within budget_s.

    Refines the mesh, and repairs the run time and the absorbing layers, until uncertainty ≤
    atol + rtol·|value| at every frequency. Quote `sentence`. If the status is still `running`
    after wait_s, call run_status. Calling again with the same output_dir carries the study on.
    """
    from yeeflow.engine.study import start_study

    run_id = start_study(
        spec, metric, atol, rtol, budget_s, output_dir, device, cluster=server_options.cluster
    )
    return wait_for_new(StudyAnswer, run_id, wait_s)


def convergence_report(
    result_dir: ResultDir = None,
    spec: Annotated[
        str | Path | dict[str, Any] | None, Field(description="A spec that the study should be of.")
    ] = None,
) -> ConvergenceReport:
    """The convergence study beside a result: verdict, value, uncertainty and ladder.

    `bound` is false if the evidence belongs to another scene or its runs have changed.
    """
    from yeeflow.convergence.request import spec_digest

    folder = folder_for(result_dir, "") if result_dir else None
    if not (folder and os.path.isfile(folder / EVIDENCE_FILE)):  # noqa: PTH113 (it never raises)
        folder = selection.current(result_dir).folder
    return report_on(folder, None if spec is None else spec_digest(spec))
