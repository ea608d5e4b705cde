"""The rungs of a Scene: each is laid out anew, on a base mesh that all of them share."""

import json
from dataclasses import replace
from functools import cache

from yeeflow.convergence.refinement.knobs import OPENING_LEVELS, Knobs
from yeeflow.convergence.refinement.ladder import Ladder
from yeeflow.convergence.refinement.remeshing import Rung
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.metrics.base import Metric
from yeeflow.photonics.scene.compiler import compile_scene
from yeeflow.photonics.scene.model import Scene
from yeeflow.photonics.scene.validation import errors_of
from yeeflow.schemas.canonical import digest, text_digest
from yeeflow.schemas.issues import YeeflowError, rejection


def scene_ladder(scene: Scene, metric: Metric) -> Ladder:
    """Raises YeeflowError if the Scene cannot run or be measured."""
    scene = metric.adapt(scene)
    if errors := errors_of(lay_out(scene)):
        raise rejection(errors)

    @cache
    def rung(density: float, knobs: Knobs) -> Rung:
        layout = compile_scene(scene, knobs, density)
        sim = metric.prepare(layout.simulation)
        if rule := sim.run.settle:
            run = sim.run.model_copy(update={"settle": rule.tightened(knobs.run_time)})
            sim = sim.model_copy(update={"run": run})
        layout = replace(layout, simulation=sim)
        # Its result answers in the Scene's coordinates, so nothing is left to shift.
        return Rung(layout.simulation, (0.0, 0.0, 0.0), layout)

    # A pole may be unstable on the coarsest mesh, or a source too near a surface.
    for density in (1.25**finer for finer in range(10)):
        layouts = [rung(density, Knobs(level)).laid_out for level in OPENING_LEVELS[:3]]
        if not (errors := [error for layout in layouts for error in errors_of(layout)]):
            metric.check_layout(layouts[0])
            return lambda knobs: rung(density, knobs)
    message = f"No ladder of meshes can hold this Scene: {errors[0].message}"
    raise YeeflowError("cannot-refine", message, errors[0].fix, path=errors[0].path)


def scene_digest(scene: Scene) -> str:
    """Of its text and, through its Simulation, of the files that it names."""
    document = {key: value for key, value in scene.document.items() if key != "format_version"}
    text = json.dumps(document, sort_keys=True)
    return text_digest(text + digest(lay_out(scene).simulation))
