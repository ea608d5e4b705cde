"""What a Simulation will cost, before it runs."""

import math

from pydantic import BaseModel

from yeeflow.schemas import cost
from yeeflow.schemas.checks.stages import require_device
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.issues import YeeflowError, issue, rejection
from yeeflow.schemas.output_size import output_bytes
from yeeflow.schemas.wire import Simulation

MAX_CELL_STEPS = 10**30  # keeps the arithmetic finite; the engine stage refuses far less
GPU_BASIS = "GPUs from an H100 down to lesser cards"


class Seconds(BaseModel):
    low: float
    high: float


class Assumptions(BaseModel):
    cpu_mcells_per_s: tuple[float, float]
    basis: str


class Estimate(BaseModel):
    """Times and output sizes are those of a run that goes to its step cap, without start-up."""

    contract: str = "photonhub.estimate/1"
    cells_per_axis: list[int]
    num_cells: int
    num_steps: int
    dt_s: float
    cell_steps: int
    tcell_steps: float
    memory_bytes: int
    output_bytes: int
    cpu_seconds: Seconds
    assumptions: Assumptions
    notes: list[str]


def estimate(
    sim: Simulation,
    device: str = "cpu",
    mcells_per_s_low: float | None = None,
    mcells_per_s_high: float | None = None,
) -> Estimate:
    """Rates that are given replace the engine's own model of this machine."""
    require_device(device)
    grid = Grid.of(sim)
    cell_steps = grid.num_cells * grid.n_steps
    if cell_steps > MAX_CELL_STEPS:
        message = f"The run has {grid.n_steps:.3g} steps."
        raise rejection([issue("spec-too-large", message, "Give run_time_s in seconds.")])
    own = [
        cell_steps / 1e6 / seconds for seconds in reversed(cost.solve_seconds(sim, grid, device))
    ]
    low, high = _rates(mcells_per_s_low, mcells_per_s_high, own)
    given = (mcells_per_s_low, mcells_per_s_high) != (None, None)
    basis = "yeeflow on this machine's cpu" if device == "cpu" else GPU_BASIS
    notes = [
        "Times and output sizes are for the full number of steps.",
        "Times are for stepping, and leave out a few seconds of start-up.",
    ]
    if device != "cpu" and not given:
        notes.append(f"The range is that of {GPU_BASIS}; no GPU here was timed.")
    if sim.run.shutoff:
        notes.append("The run stops early once the fields have decayed.")
    return Estimate(
        cells_per_axis=list(grid.shape),
        num_cells=grid.num_cells,
        num_steps=grid.n_steps,
        dt_s=grid.dt_s,
        cell_steps=cell_steps,
        tcell_steps=cell_steps / 1e12,
        memory_bytes=cost.memory_bytes(sim, grid),
        output_bytes=sum(output_bytes(monitor, grid) for monitor in sim.monitors),
        cpu_seconds=Seconds(low=cell_steps / (high * 1e6), high=cell_steps / (low * 1e6)),
        assumptions=Assumptions(
            cpu_mcells_per_s=(low, high),
            basis="the caller's rates" if given else basis,
        ),
        notes=notes,
    )


def _rates(low: float | None, high: float | None, own: list[float]) -> tuple[float, float]:
    slowest = min(own[0], math.inf if high is None else high) if low is None else low
    fastest = max(own[1], slowest) if high is None else high
    if not 1e-100 < slowest <= fastest < 1e100:
        message = f"The rates must have 0 < low <= high, not low = {low} and high = {high}."
        raise YeeflowError("invalid-argument", message)
    return slowest, fastest
