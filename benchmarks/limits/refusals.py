"""Past the limits: the code, the CPU time and the memory of each refusal, from the command line."""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import psutil

from benchmarks.limits import inputs as make
from benchmarks.limits.inputs import BALL, DIPOLE, scene, simulation

MOST_SECONDS, MOST_BYTES = 2.0, 1e9
SPEC, METRIC = "spec.json", '{"kind": "flux", "terms": {"m0": 1}}'
VALIDATE = ["validate", SPEC]
RUN = ["run", SPEC, "-o", "out"]
STACK = [{"layer": [1, 0], "material": 2, "z": "[0, 1] um"}]
SQUARE = {"material": 2, "x": "9 um", "y": "9 um", "z": "[-1, 0] um"}


def _with_array(key: str, entry: str, count: int) -> str:
    monitor = make.fluxes(1)[0] | {key: "@"}
    entries = ",".join([entry] * count)
    return json.dumps(simulation(monitors=[monitor])).replace('"@"', f"[{entries}]")


def _sparse(name: str, size: int, spec: Any = None) -> Any:
    with Path(name).open("wb") as stream:
        stream.truncate(size)
    return spec


def _nested(depth: int) -> make.Document:
    return {"type": "group", "objects": [_nested(depth - 1)]} if depth else BALL


def _layout(levels: int) -> make.Document:
    """Each cell holds 100 × 100 copies of the one before."""
    import gdstk

    library = gdstk.Library()
    cell = library.new_cell("c").add(gdstk.rectangle((0, 0), (0.1, 0.1), layer=1))
    for level in range(levels):
        copies = gdstk.Reference(cell, columns=100, rows=100, spacing=(0.2, 0.2))
        cell = library.new_cell(f"c{level}").add(copies)
    library.write_gds("chip.gds")
    return scene(objects=[{"type": "gds", "file": "chip.gds", "layers": STACK}])


def _chequers(side: int) -> make.Document:
    import numpy as np

    np.save("map.npy", (np.indices((side, side)).sum(axis=0) % 2).astype(bool))
    return scene(objects=[SQUARE | {"type": "pixels", "file": "map.npy"}])


def _pipe() -> None:
    os.mkfifo(SPEC)


def _many_keys(count: int) -> dict[str, int]:
    return {f"k{i}": 0 for i in range(count)}


def _gridded(side: int) -> make.Document:
    data = {"shape": [side] * 3, "values": [2] * side**3}
    return make.spheres(1)[0] | {"medium": {"permittivity": 2, "permittivity_data": data}}


def _periodic(period: str) -> make.Document:
    return scene(domain={"x": period, "y": period}, boundaries={"x": "periodic", "y": "periodic"})


def _volumes(count: int, frequencies: int) -> list[make.Document]:
    one = {"type": "field_dft", "center_um": [2.0125] * 3, "size_um": [2] * 3, "fields": ["Ex"]}
    named = (
        {"name": m["name"], "freqs_hz": m["freqs_hz"]} for m in make.fluxes(count, frequencies)
    )
    return [one | each for each in named]


_SNAPSHOTS = [{"type": "field_snapshot", "name": "s", "fields": ["Ex"], "interval_steps": 1}]
_COIL = {"type": "path", "material": 2, "width": "1 um", "z": "[-1, 0] um"}
_COIL |= {"segments": [{"s_bend": "1 mm", "offset": "1 mm"}] * 1000}
_RANGES = [f"--vary=size_um[{a}]=4:5:1000" for a in range(3)]

# what -> (the command, what makes its files and gives the spec)
CASES: dict[str, tuple[list[str], Callable[[], Any]]] = {
    "a file of 10 GB": (VALIDATE, lambda: _sparse(SPEC, 10**10)),
    "a pipe": (VALIDATE, _pipe),
    "a device": (["validate", "/dev/zero"], lambda: None),
    "a million levels": (VALIDATE, lambda: '{"a":' + "[" * 10**6 + "]" * 10**6 + "}"),
    "30 million values": (VALIDATE, lambda: _with_array("freqs_hz", "1", 30 * 10**6)),
    "2 million keys in an object": (VALIDATE, lambda: simulation(**_many_keys(2 * 10**6))),
    "2 million faults": (VALIDATE, lambda: simulation(sources=[_many_keys(10)] * 200_000)),
    "2 million unknown keys": (
        VALIDATE,
        lambda: simulation(sources=[make.dipoles(1)[0] | _many_keys(900)] * 2000),
    ),
    "1.9 million arrays in an array": (VALIDATE, lambda: _with_array("freqs_hz", "[1]", 1_900_000)),
    "100,001 structures": (VALIDATE, lambda: simulation(structures=make.spheres(100_001))),
    "200,001 sources": (VALIDATE, lambda: simulation(sources=make.dipoles(200_001))),
    "10,001 monitors": (VALIDATE, lambda: simulation(monitors=make.fluxes(10_001))),
    "100,001 frequencies": (VALIDATE, lambda: simulation(monitors=make.fluxes(1, 100_001))),
    "5.9 million frequencies": (VALIDATE, lambda: _with_array("freqs_hz", "1.934e14", 5_900_000)),
    "a million vertices": (VALIDATE, lambda: simulation(structures=[make.prism(10**6)])),
    "2 million graded cells": (VALIDATE, lambda: simulation(**make.graded(2 * 10**6))),
    "257³ nodes of permittivity": (VALIDATE, lambda: simulation(structures=[_gridded(257)])),
    "10¹⁸ cells": (VALIDATE, lambda: simulation(size_um=[5e4] * 3)),
    "10⁹ cells": (RUN, lambda: simulation(size_um=[50] * 3)),
    "a run of a second": (RUN, lambda: simulation(run={"run_time_s": 1})),
    "monitors × frequencies × points": (RUN, lambda: simulation(monitors=_volumes(100, 10_000))),
    "a snapshot of each of 10⁹ steps": (
        RUN,
        lambda: simulation(monitors=_SNAPSHOTS, run={"n_steps": 10**9}),
    ),
    "a sweep of 10⁹ points": (["sweep", SPEC, "-m", METRIC, *_RANGES, "-o", "out"], simulation),
    "Scene: 100,001 objects": (VALIDATE, lambda: scene(objects=[BALL] * 100_001)),
    "Scene: 10,001 sources": (VALIDATE, lambda: scene(sources=[DIPOLE] * 10_001)),
    "Scene: 100,000 faults": (VALIDATE, lambda: scene(objects=[BALL | {"radius": 1}] * 100_000)),
    "Scene: 5.9 million values": (VALIDATE, lambda: scene(band=[1.5] * 5_900_000)),
    "Scene: a list of 20 MB in a text": (VALIDATE, lambda: scene(band=f"[{'1,' * 10**7}1] um")),
    "Scene: groups 50 deep": (VALIDATE, lambda: scene(objects=[_nested(50)])),
    "Scene: 100,001 vertices": (VALIDATE, lambda: scene(objects=[make.polygon(100_001)])),
    "Scene: a lattice of 10¹⁸": (VALIDATE, lambda: scene(objects=[make.lattice(BALL, 10**9)])),
    "Scene: a lattice of lattices": (
        VALIDATE,
        lambda: scene(objects=[make.lattice(make.lattice(BALL, 300), 300)]),
    ),
    "Scene: lattice × vertices": (
        VALIDATE,
        lambda: scene(objects=[make.lattice(make.polygon(1000), 300)]),
    ),
    "Scene: paths of 4 million vertices": (VALIDATE, lambda: scene(objects=[_COIL])),
    "Scene: 10⁷ periodic images": (VALIDATE, lambda: _periodic("0.06 nm")),
    "Scene: a band of 10⁹ points": (VALIDATE, lambda: scene(band=make.band(10**9))),
    "Scene: monitors × frequencies": (
        VALIDATE,
        lambda: scene(band=make.band(10_000), monitors=make.planes(1000)),
    ),
    "Scene: monitors × their own bands": (
        VALIDATE,
        lambda: scene(monitors=make.planes(1000, band=make.band(10_000))),
    ),
    "Scene: 9^9^9^9": (VALIDATE, lambda: scene(parameters={"a": "9^9^9^9"})),
    "Scene: a metre long": (VALIDATE, lambda: scene(domain={"x": "1 m"})),
    "Scene: 10¹³ cells": (VALIDATE, lambda: scene(domain=dict.fromkeys("xyz", "2 mm"))),
    "Scene: GDS references, 10¹²": (VALIDATE, lambda: _layout(3)),
    "Scene: 9 million pixels": (VALIDATE, lambda: _chequers(3000)),
    "Scene: 2 million separate pixels": (VALIDATE, lambda: _chequers(2000)),
    "Scene: an n,k table of 1 GB": (
        VALIDATE,
        lambda: _sparse("nk.csv", 10**9, scene(background={"table": "nk.csv"})),
    ),
    "Touchstone of 1 GB": (["check-touchstone", "a.s2p"], lambda: _sparse("a.s2p", 10**9)),
    "a manifest of 1 GB": (["summary", "."], lambda: _sparse("manifest.json", 10**9)),
}


def prepare(name: str, folder: str) -> None:
    os.chdir(folder)
    if (spec := CASES[name][1]()) is not None:
        Path(SPEC).write_text(spec if isinstance(spec, str) else json.dumps(spec))


def refusal(name: str) -> tuple[str, float, float, int]:
    """The code; CPU seconds without and with the engine that warms up alongside; peak bytes."""
    with tempfile.TemporaryDirectory() as folder:
        # A child's peak memory starts from its parent's, so another process makes the input.
        maker = multiprocessing.Process(target=prepare, args=(name, folder))
        maker.start()
        maker.join()
        command = [sys.executable, "-m", "yeeflow.cli", *CASES[name][0], "--json"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as child:
            assert child.stdout
            answer = json.loads(child.stdout.read() or '{"error": {"id": "killed"}}')
            os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
            own = psutil.Process(child.pid).cpu_times()
            usage = os.wait4(child.pid, 0)[2]
    errors = [found for found in answer.get("issues", ()) if found["severity"] == "error"]
    code = (errors[0] if errors else answer.get("error") or {"id": "accepted"})["id"]
    return code, own.user + own.system, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def within_bounds(code: str, seconds: float, size: int) -> bool:
    coded = code not in ("accepted", "killed", "internal-error")
    return coded and seconds < MOST_SECONDS and size < MOST_BYTES


def report(chosen: list[str]) -> bool:
    print("| Input | Refusal | CPU seconds | With children | MB |\n|---|---|---|---|---|")
    all_met = True
    for name in (name for name in CASES if any(part in name for part in chosen)):
        code, seconds, in_all, size = refusal(name)
        all_met &= (met := within_bounds(code, seconds, size))
        figures = f"{seconds:.2f} | {in_all:.2f} | {size / 1e6:.0f}"
        print(f"| {name} | `{code}` | {figures} |", "MISSED" * (not met), flush=True)
    return all_met
