"""Tools that explore parameters."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field
from pydantic_core import to_json

from yeeflow.agent_tools import server_options
from yeeflow.agent_tools.arguments import DEFAULT_WAIT_S, Device, OutputDir, WaitSeconds
from yeeflow.agent_tools.runs import RunAnswer, wait_for_new
from yeeflow.agent_tools.specs import SpecArgument
from yeeflow.engine.sweep import start_sweep
from yeeflow.photonics.sweeps.design import DEFAULT_BUDGET_POINTS, MAX_POINTS, Goal, Point, Sampling
from yeeflow.photonics.sweeps.predicted import Prediction
from yeeflow.results.answers import fits, spill

GoalArgument = Annotated[Goal | None, Field(description='"min", "max" or a value to reach.')]


class SweepAnswer(RunAnswer):
    points: int | None = None
    solved: int | None = None
    reused: int | None = None
    failed: int | None = None
    columns: list[str] | None = None
    table: list[list[Any]] | None = None
    failures: list[dict[str, Any]] | None = None
    best: dict[str, Any] | None = None
    interpretation: str | None = None
    files: list[str] | None = None


def run_sweep(
    spec: SpecArgument,
    vary: Annotated[
        dict[str, Any],
        Field(
            description="A Scene's parameter, or a path such as structures[0].geometry.size_um[2], "
            'to a list of values or {"from": "100 nm", "to": "300 nm", "points": 5}.'
        ),
    ],
    metrics: Annotated[
        dict[str, Any] | str,
        Field(description='Name to metric, as in measure: {"T": {"kind": ...}}. Or one metric.'),
    ],
    sampling: Annotated[
        Sampling, Field(description="grid: every combination. zip: the lists in step.")
    ] = "grid",
    points: Annotated[
        int | None, Field(ge=2, description="Of a Latin hypercube. Default: 10 per name.")
    ] = None,
    goal: GoalArgument = None,
    budget_points: Annotated[
        int, Field(ge=0, le=MAX_POINTS, description="The most points that a search adds.")
    ] = DEFAULT_BUDGET_POINTS,
    output_dir: OutputDir = None,
    device: Device = "cpu",
    wait_s: WaitSeconds = DEFAULT_WAIT_S,
) -> SweepAnswer:
    """Measure a spec at up to 1,000 values of its parameters, into one HDF5 and CSV table.

    With a goal, it then searches the swept range for the first metric's best point. A failed point
    does not lose the rest. Calling again with the same output_dir adds to the table, and solves
    only what is new.
    """
    design = {"sampling": sampling, "points": points, "goal": goal, "budget_points": budget_points}
    run_id = start_sweep(spec, vary, metrics, output_dir, device, server_options.cluster, **design)
    return wait_for_new(SweepAnswer, run_id, wait_s)


def predict_sweep(
    sweep_dir: Annotated[str | Path, Field(description="The output_dir of run_sweep.")],
    at: Annotated[
        list[dict[str, Any]] | dict[str, Any] | None,
        Field(description='A point or up to 1,000, such as {"gap": "180 nm"}.'),
    ] = None,
    goal: GoalArgument = None,
    metric: Annotated[str | None, Field(description="Its name. Default: the first.")] = None,
    freq_hz: Annotated[float | None, Field(gt=0, description="Picks from a spectrum.")] = None,
) -> Prediction:
    """A metric anywhere inside a finished sweep, with a 2σ band, from a Gaussian process.

    With a goal it gives the `best` point. `next_point` is the most useful one to solve next, and
    `coverage` how often the band held. It never extrapolates. The band leaves out the mesh error.
    """
    from yeeflow.photonics.sweeps.folder import read_sweep
    from yeeflow.photonics.sweeps.prediction import predict

    points: list[Point] = [at] if isinstance(at, dict) else at or []
    answer = predict(read_sweep(Path(sweep_dir)), points, metric, freq_hz, goal)
    if not fits(answer):
        answer.files = [spill(to_json(answer), ".json")]
        answer.interpretation += " Only the first predictions are here; the file has all."
    while not fits(answer) and answer.predictions:
        del answer.predictions[len(answer.predictions) * 3 // 4 :]
    return answer
