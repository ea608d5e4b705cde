"""Checks a simulation here, so that bad input is refused at once, and starts it in the engine."""

from yeeflow.engine.waiting import Folder, folder_for, start_run
from yeeflow.photonics.layout import Layout, holding, lay_out, runnable, scene_text
from yeeflow.photonics.readiness import check_ready
from yeeflow.photonics.scene.recognition import AnySpec
from yeeflow.results.folder import claim_folder
from yeeflow.schemas.canonical import execution_text
from yeeflow.schemas.checks.stages import require_device


def start_simulation(
    spec: AnySpec | Layout, output_dir: Folder | None, device: str, reuse: bool
) -> str:
    """The id of the run."""
    require_device(device)
    layout = lay_out(spec)
    folder = folder_for(output_dir, "simulation")
    cost = check_ready(layout, folder, device)
    layout = holding(layout, runnable(layout))
    sim_text = execution_text(layout.simulation)
    claim_folder(folder, sim_text)
    checked = {
        "sim_text": sim_text,
        "device": device,
        "reuse": reuse,
        "memory_bytes": cost.memory_bytes,
        "scene_text": scene_text(layout),
    }
    return start_run("simulation_flow", folder, checked, spec=layout, device=device, reuse=reuse)
