"""Simulation in, Recording out."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from yeeflow.raster.rasterise import rasterise
from yeeflow.results.recording import Recording
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.wire import Simulation
from yeeflow.solver import devices
from yeeflow.solver.checkpoint import Checkpoint
from yeeflow.solver.divergence import describe_growth
from yeeflow.solver.monitors.recorder import Recorder
from yeeflow.solver.packing.faces import Layers
from yeeflow.solver.packing.pack import Job
from yeeflow.solver.sources.excitation import Excitation
from yeeflow.solver.stepper import Stepper
from yeeflow.solver.stopping import Watch

REPORT_EVERY_S = 0.25
ABORTS = ("divergence", "non_finite_energy")


class Stopped(Exception):
    """The caller asked for the solve to end."""


def solve(
    sim: Simulation,
    device: str = "cpu",
    report: Callable[[dict[str, Any]], None] | None = None,
    should_stop: Callable[[], bool] | None = None,
    checkpoint: Checkpoint | None = None,
) -> Recording:
    """Solve a spec that has passed its checks. `report` gets the start and progress events."""
    began = time.perf_counter()
    chosen, grid = devices.start(device), Grid.of(sim)
    report = report or (lambda event: None)
    report(
        {"event": "start", "device": chosen.backend, "grid": grid.shape, "shutoff": sim.run.shutoff}
    )
    excitation, recorder, watch, stepper = _set_up(sim, grid, chosen)
    stepper.compile()
    if checkpoint:
        checkpoint.resume(stepper, watch.holders)
        excitation.waves.skip(recorder.step)
    resumed = recorder.step
    reported = ready = time.perf_counter()

    def mcells_per_s() -> float:
        return grid.num_cells * (recorder.step - resumed) / (time.perf_counter() - ready) / 1e6

    reason = None
    with np.errstate(over="ignore", invalid="ignore"):  # a diverged run still hands over its data
        while reason is None:
            if should_stop and should_stop():
                raise Stopped
            recorder.advance(stepper, excitation.waves, watch.next_check)
            step = recorder.step
            if step == watch.next_check:
                reason = watch.check(step, stepper.level())
                if checkpoint and not reason:
                    checkpoint.save_if_due(stepper, watch.holders)
            if reason or time.perf_counter() - reported >= REPORT_EVERY_S:
                reported = time.perf_counter()
                progress = {
                    "event": "progress",
                    "step": step,
                    "total": grid.n_steps,
                    "t_s": step * grid.dt_s,
                    "phase": "injecting" if watch.injecting(step) else "ringdown",
                    "field_decay": watch.decay,
                    "shutoff": sim.run.shutoff,
                    "stable": reason not in ABORTS,
                    "mcells_per_s": mcells_per_s(),
                    "eta_s": (grid.n_steps - step) / (step - resumed) * (reported - ready),
                }
                report(progress)
        monitors = recorder.finish(stepper, excitation)

    aborted = reason in ABORTS
    run = {
        "n_steps": grid.n_steps,
        "steps_run": recorder.step,
        "resumed_at_step": resumed,
        "dt_s": grid.dt_s,
        "wall_seconds": time.perf_counter() - ready,
        "setup_seconds": ready - began,
        "mcells_per_s": mcells_per_s(),
        "aborted": aborted,
        "abort_reason": reason if aborted else "",
        "shut_off": not aborted and reason != "step_cap",
        "stop_reason": "aborted" if aborted else reason,
        "dft_shutoff": sim.run.dft_shutoff or 0.0,
        "field_decay": watch.decay,
    }
    if aborted:
        run |= {"rang_down": False, "abort_detail": describe_growth(stepper, grid)}
    else:
        run |= watch.verdict(recorder.step, reason)
    return Recording(run, chosen.provenance, monitors)


def _set_up(
    sim: Simulation, grid: Grid, device: devices.Device
) -> tuple[Excitation, Recorder, Watch, Stepper]:
    """Nothing that is returned keeps the raster, so it is freed before the fields fill memory."""
    media = rasterise(sim, grid)
    excitation, recorder = Excitation.of(sim, grid, media, device), Recorder(sim, grid, media)
    job = Job(
        grid,
        Layers.of(sim, grid, media),
        media,
        excitation.drives,
        excitation.waves.count,
        probed=[block for probe in recorder.probes for block in probe.blocks],
        sampled=[block for spectrum in recorder.spectra for block in spectrum.blocks],
    )
    watch = Watch(sim, grid, media.mixtures, recorder)
    return replace(excitation, drives=[]), recorder, watch, Stepper(job, device)
