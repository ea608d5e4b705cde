"""A Bloch run fixes k, so its angle varies with frequency. A run per frequency fixes the angle."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from yeeflow.photonics.metrics.base import MAIN_RUN, unsupported
from yeeflow.schemas.wire import Simulation

if TYPE_CHECKING:
    from yeeflow.results.result import Result

MAX_ANGLE_RUNS = 256
GRAZING_WIDTHS = 4.5  # a pulse stays this far above the frequency that would graze and never leave


def is_oblique(sim: Simulation) -> bool:
    return any(source.type == "plane_wave" and source.angle_theta for source in sim.sources)


def angle_runs(runs: Mapping[str, Simulation], freqs_hz: Sequence[float]) -> dict[str, Simulation]:
    if len(freqs_hz) > MAX_ANGLE_RUNS:
        message = f"A fixed angle takes a run for each of {len(freqs_hz)} frequencies."
        fix = f'Use {MAX_ANGLE_RUNS} at most, or set "angle": "bloch".'
        raise unsupported(message, fix, "metric.angle")
    return {
        _prefix(index) + name: _at_frequency(sim, freq_hz)
        for index, freq_hz in enumerate(freqs_hz)
        for name, sim in runs.items()
    }


def results_by_angle(results: Mapping[str, Result]) -> list[dict[str, Result]]:
    """The results of each frequency of `angle_runs`; other results form a single group."""
    count = sum(name.endswith(MAIN_RUN) for name in results)
    names = [name for name in results if not is_angle_run(name)]
    return [{name: results[_prefix(index) + name] for name in names} for index in range(count)]


def is_angle_run(name: str) -> bool:
    """Whether it is the run of a frequency other than the first, perhaps of a metric's part."""
    return bool(re.match(r"(p\d+-)*f\d+-", name))


def _prefix(index: int) -> str:
    return f"f{index}-" if index else ""


def _at_frequency(sim: Simulation, freq_hz: float) -> Simulation:
    wave = next(s for s in sim.sources if s.type == "plane_wave" and s.angle_theta)
    own, sine = wave.source_time, abs(math.sin(wave.angle_theta or 0))
    tuned, slower = {"freq0_hz": freq_hz}, 1.0
    if own.type == "gaussian_pulse":
        tuned["fwidth_hz"] = min(own.fwidth_hz, freq_hz * (1 - sine) / GRAZING_WIDTHS)
        slower = own.fwidth_hz / tuned["fwidth_hz"]
    run = sim.run
    longer = (
        {"run_time_s": run.run_time_s * slower}
        if run.run_time_s
        else {"n_steps": math.ceil((run.n_steps or 0) * slower)}
    )
    return sim.model_copy(
        update={
            "run": run.model_copy(update=longer),
            "bloch_k_per_um": tuple(k * freq_hz / own.freq0_hz for k in sim.bloch_k_per_um or ()),
            "sources": tuple(
                source.model_copy(
                    update={"source_time": source.source_time.model_copy(update=tuned)}
                )
                for source in sim.sources
            ),
            "monitors": tuple(
                m.model_copy(update={"freqs_hz": (freq_hz,)}) if hasattr(m, "freqs_hz") else m
                for m in sim.monitors
            ),
        }
    )
