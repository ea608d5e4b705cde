"""Below the limits: the CPU time of the checks, for an input and for ten times as much."""

import functools
import gc
import json
import time
from collections.abc import Callable
from typing import Any

from benchmarks.limits import inputs as make
from benchmarks.limits.inputs import BALL, DIPOLE, Document, scene, simulation
from yeeflow.agent_tools import describe_scene, estimate, validate_spec

TOOLS = (validate_spec, estimate, describe_scene)


def _together(n: int) -> Document:
    lists = {"structures": make.spheres(n), "sources": make.dipoles(n), "monitors": make.fluxes(n)}
    return simulation(**make.graded(10 * n), **lists)


def _balls(n: int) -> list[Document]:
    return [BALL | {"center": f"[{x}, 0, 0] um"} for x in make.spread(n)]


def _dipoles(n: int) -> list[Document]:
    return [DIPOLE | {"center": f"[{x}, 0, 0.5] um"} for x in make.spread(n)]


def _films(n: int) -> Document:
    films = [{"type": "box", "material": 2, "x": f"[{i}, {i}.5] um"} for i in range(n)]
    source = {"type": "plane_wave", "direction": "+x", "polarization": "s"}
    return scene(dimensions=1, objects=films, sources=[source])


# what -> (the smaller count, the spec of a count)
CASES: dict[str, tuple[int, Callable[[int], Document]]] = {
    "structures": (3000, lambda n: simulation(structures=make.spheres(n))),
    "polygon vertices": (10_000, lambda n: simulation(structures=[make.prism(n)])),
    "sources": (3000, lambda n: simulation(sources=make.dipoles(n))),
    "monitors": (1000, lambda n: simulation(monitors=make.fluxes(n))),
    "frequencies": (10_000, lambda n: simulation(monitors=make.fluxes(1, n))),
    "graded coordinates": (100_000, lambda n: simulation(**make.graded(n))),
    "values of a mode profile": (100_000, make.guided),
    "structures, sources, monitors and cells together": (1000, _together),
    "Scene: objects": (500, lambda n: scene(objects=_balls(n))),
    "Scene: films": (300, _films),
    "Scene: polygon vertices": (2000, lambda n: scene(objects=[make.polygon(n)])),
    "Scene: sources": (500, lambda n: scene(sources=_dipoles(n))),
    "Scene: monitors": (500, lambda n: scene(monitors=make.planes(n))),
    "Scene: frequencies": (1000, lambda n: scene(band=make.band(n), monitors=make.planes(10))),
    "Scene: objects, sources and monitors together": (
        300,
        lambda n: scene(objects=_balls(n), sources=_dipoles(n), monitors=make.planes(n)),
    ),
}


def cpu_seconds(call: Callable[[], Any]) -> float:
    gc.collect()
    start = time.process_time()
    call()
    return time.process_time() - start


def report(chosen: list[str]) -> None:
    print("| Input | Count | validate | estimate | describe |\n|---|---|---|---|---|")
    describe_scene(scene())  # loads what the first call would pay for
    for name, (count, spec_of) in CASES.items():
        if any(part in name for part in chosen):
            texts = [json.dumps(spec_of(n)) for n in (count, 10 * count)]
            assert (found := validate_spec(texts[0])).ok, found.issues
            times = ([cpu_seconds(functools.partial(tool, t)) for t in texts] for tool in TOOLS)
            cells = " | ".join(f"{more:.2f} s, × {more / less:.0f}" for less, more in times)
            print(f"| {name} | {10 * count:,} | {cells} |", flush=True)
