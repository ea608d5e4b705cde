"""The S-matrix of a spec with ports: one solve for each mode that symmetry does not give."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from yeeflow.flows.run_flow import run_flow
from yeeflow.flows.simulation import simulation_flow
from yeeflow.photonics.layout import Layout, holding, lay_out
from yeeflow.photonics.ports.folder import RUNS_FOLDER, check_folder, claim_smatrix
from yeeflow.photonics.scene.recognition import AnySpec
from yeeflow.schemas.canonical import digest
from yeeflow.schemas.issues import Issue
from yeeflow.tasks import smatrix as stages
from yeeflow.tasks.active_run import Answer
from yeeflow.tasks.cluster.option import on_cluster, solve_ahead
from yeeflow.tasks.progress import report


def _claim(folder: Path, arguments: dict[str, Any]) -> None:
    check_folder(folder, lay_out(arguments["spec"]), arguments.get("ports"))


@run_flow("S-matrix", _claim)
def smatrix_flow(
    spec: AnySpec,
    output_dir: str,
    ports: Sequence[str] | None = None,
    device: str = "cpu",
    cluster: str | None = None,
) -> Answer:
    """Drive `ports` (by default all), and write the S-matrix as a Touchstone file."""
    folder = Path(output_dir).expanduser().resolve()
    layout = stages.lay_out_ports(spec)
    report("solving the ports' modes", 0)
    network = stages.plan_drives(layout, ports)
    claim_smatrix(folder, layout, ports)
    runs: dict[Path, Layout] = {}
    issues: list[Issue] = []
    with on_cluster(cluster, folder):
        for drive in network.drives:
            # The answer has the layout's own issues once, not once for each run.
            run = replace(holding(layout, stages.excite_port(network, drive)), issues=())
            place = folder / RUNS_FOLDER / f"{drive.name}_{digest(run.simulation)[:8]}"
            runs[place] = run
            solve_ahead(run, place, device)
        for done, (drive, place) in enumerate(zip(network.drives, runs, strict=True)):
            report(f"driving {drive.channel.name} ({done + 1} of {len(runs)})", done / len(runs))
            answer = simulation_flow(runs[place], str(place), device)
            issues += map(Issue.model_validate, answer["issues"])
    return stages.publish_smatrix(network, list(runs), issues, folder)
