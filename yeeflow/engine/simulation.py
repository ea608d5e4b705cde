"""Checks a simulation here, so that bad input is refused at once, and starts it in the engine."""

from yeeflow.engine.waiting import Folder, folder_for, start_run
from yeeflow.photonics.layout import Layout, at_scene_paths, holding, lay_out, runnable
from yeeflow.photonics.scene.recognition import AnySpec
from yeeflow.photonics.scene.validation import with_any_source
from yeeflow.raster.checks import engine_issues
from yeeflow.results.folder import claim_folder
from yeeflow.results.room import check_room
from yeeflow.schemas.canonical import execution_text
from yeeflow.schemas.checks.stages import device_issues, preflight_issues, runnable_issues
from yeeflow.schemas.estimate import estimate
from yeeflow.schemas.issues import YeeflowError, errors_in, rejection


def start_simulation(
    spec: AnySpec | Layout, output_dir: Folder | None, device: str, reuse: bool
) -> str:
    """The id of the run."""
    if bad_device := errors_in(device_issues(device)):
        raise YeeflowError.of(*bad_device)
    layout = lay_out(spec)
    sim = with_any_source(layout)
    if errors := errors_in([*preflight_issues(sim), *runnable_issues(sim)]):
        raise rejection(at_scene_paths(errors, layout.scene_paths))
    folder = folder_for(output_dir, "simulation")
    cost = estimate(sim, device=device)
    check_room(folder, cost.memory_bytes, cost.output_bytes)
    if errors := errors_in(engine_issues(sim)):
        raise rejection(at_scene_paths(errors, layout.scene_paths))
    layout = holding(layout, runnable(layout))
    sim_text = execution_text(layout.simulation)
    claim_folder(folder, sim_text)
    checked = {"sim_text": sim_text, "device": device, "reuse": reuse}
    return start_run("simulation_flow", folder, checked, spec=layout, device=device, reuse=reuse)
