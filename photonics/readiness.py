"""Refuses a layout that cannot be solved here, before anything starts."""

from pathlib import Path

from yeeflow.photonics.layout import Layout, at_scene_paths
from yeeflow.photonics.scene.validation import with_any_source
from yeeflow.raster.checks import engine_issues
from yeeflow.results.room import check_room
from yeeflow.schemas.checks.stages import preflight_issues, runnable_issues
from yeeflow.schemas.estimate import Estimate, estimate
from yeeflow.schemas.issues import errors_in, rejection


def check_ready(layout: Layout, folder: Path, device: str) -> Estimate:
    """Gives the cost, or raises `spec-rejected`, `insufficient-memory` or `insufficient-disk`."""
    sim = with_any_source(layout)
    if errors := errors_in([*preflight_issues(sim), *runnable_issues(sim)]):
        raise rejection(at_scene_paths(errors, layout))
    cost = estimate(sim, device=device)
    check_room(folder, cost.memory_bytes, cost.output_bytes)
    if errors := errors_in(engine_issues(sim)):
        raise rejection(at_scene_paths(errors, layout))
    return cost
