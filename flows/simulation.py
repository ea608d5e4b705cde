"""The flow that every time-domain solve goes through."""

from pathlib import Path
from typing import Any

from prefect.runtime import flow_run

from yeeflow.flows.run_flow import run_flow
from yeeflow.photonics.layout import Layout, holding, lay_out, runnable
from yeeflow.photonics.scene.recognition import AnySpec
from yeeflow.results.folder import claim_folder
from yeeflow.schemas.canonical import execution_text
from yeeflow.tasks import simulation as stages
from yeeflow.tasks.active_run import Answer


def _claim(folder: Path, arguments: dict[str, Any]) -> None:
    claim_folder(folder, execution_text(runnable(lay_out(arguments["spec"]))))


@run_flow("simulation", _claim)
def simulation_flow(
    spec: AnySpec | Layout,
    output_dir: str,
    device: str = "cpu",
    reuse: bool = True,
    deadline_s: float | None = None,
) -> Answer:
    """Check a spec, solve it into `output_dir`, and summarise the result."""
    folder = Path(output_dir).expanduser().resolve()
    layout = stages.check_schema(spec)
    sim = stages.drive_port(layout) if layout.driven else layout.simulation
    stages.check_runnable(sim, device)
    stages.check_engine(sim)
    cost = stages.check_cost(sim, folder, device)
    reused = stages.run_solver(holding(layout, sim), cost, folder, device, reuse, deadline_s)
    summary = stages.summarise_run(folder)
    if aborted := [found for found in summary.issues if found.id == "run-aborted"]:
        message = f"{aborted[0].message} The data so far is in {folder}."
        raise stages.Diverged("solver-run-failed", message, aborted[0].fix, issues=aborted)
    return {
        "output_dir": str(folder),
        "monitors": [monitor.name for monitor in summary.monitors],
        "run": summary.run,
        "input_sha256": summary.input_sha256,
        "flow_run_id": flow_run.id,
        "reused": reused,
        "issues": [found.model_dump(mode="json") for found in (*layout.issues, *summary.issues)],
    }
