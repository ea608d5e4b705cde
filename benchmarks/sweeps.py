"""Prints the figures of docs/sweeps.md: `python -m benchmarks.sweeps [overhead] [coverage]`."""

import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import yeeflow as yf
from yeeflow.agent_tools import predict_sweep
from yeeflow.engine.client import shut_down
from yeeflow.photonics.scene.editing import template_document
from yeeflow.photonics.sweeps.record import Sweep

SLAB = Path(__file__).parents[1] / "examples" / "slab.json"
THICKNESS = "structures.silicon.geometry.size_um[2]"
PERMITTIVITY = "structures.silicon.medium.permittivity"
SPECTRUM = {"kind": "flux", "terms": {"T": 1}, "normalize": "incident"}
PASSED = SPECTRUM | {"freq_hz": 2e14}
CROSSED = {"kind": "s_parameter", "port_in": "in", "port_out": "cross", "freq_hz": 1.934e14}
Ranges = dict[str, tuple[float, float]]


def coupler() -> Any:
    small = {"band": "1.55 um", "numerics": {"cells_per_wavelength": 12}}
    scene = yf.load_scene(template_document("coupler") | small)
    return scene.with_parameters({"length": "2 um", "bend": "2 um", "spread": "0.4 um"})


def latin(spec: Any, metric: Any, ranges: Ranges, points: int, root: Path) -> Sweep:
    vary = {name: {"from": low, "to": high} for name, (low, high) in ranges.items()}
    folder = tempfile.mkdtemp(dir=root)
    return yf.sweep(spec, vary, metric, "latin_hypercube", points, output_dir=folder)


def processor_s() -> float:
    """Of this process and the engine, but not of the solvers."""
    this = psutil.Process()
    return sum(sum(each.cpu_times()[:2]) for each in (this, *this.children()))


def overhead(root: Path) -> None:
    print("| Sweep of 50 points | Wall | In the solver | Outside it | Outside it, CPU time |")
    for name, spec, metric, ranges in (
        ("Slab, engine starting", SLAB, PASSED, {THICKNESS: (0.1, 0.3)}),
        ("Slab", SLAB, PASSED, {THICKNESS: (0.31, 0.5)}),
        ("Slab, all reused", SLAB, PASSED, {THICKNESS: (0.31, 0.5)}),
        (
            "Thin film, as a Scene",
            template_document("thin_film"),
            SPECTRUM,
            {"thickness": (60, 160)},
        ),
        ("2D coupler with four ports", coupler(), CROSSED, {"gap": (110, 300)}),
    ):
        started, used_s = time.monotonic(), processor_s()
        rows = latin(spec, metric, ranges, 50, root).rows
        wall_s, used_s = time.monotonic() - started, processor_s() - used_s
        solver_s = sum(row.solver_s for row in rows)
        figures = (wall_s, solver_s, wall_s - solver_s, used_s)
        print(f"| {name} |", *(f"{each / len(rows):.3f} s |" for each in figures), flush=True)


def coverage(root: Path) -> None:
    print(
        "| Sweep | Points | Fresh solves in the band | Cross-validated | Median 2σ | Worst miss |"
    )
    for name, spec, metric, ranges, fresh, counts in (
        ("Slab thickness", SLAB, PASSED, {THICKNESS: (0.1, 0.5)}, 40, (12, 23)),
        (
            "Slab thickness and ε",
            SLAB,
            PASSED,
            {THICKNESS: (0.1, 0.3), PERMITTIVITY: (4, 12)},
            40,
            (20, 40),
        ),
        ("2D coupler's gap", coupler(), CROSSED, {"gap": (110, 300)}, 20, (6, 11)),
        (
            "2D coupler's gap and width",
            coupler(),
            CROSSED,
            {"gap": (150, 300), "width": (330, 400)},
            20,
            (14,),
        ),
    ):
        random = np.random.default_rng(1)
        places = {key: random.uniform(*ends, fresh) for key, ends in ranges.items()}
        truth = yf.sweep(spec, places, metric, "zip", output_dir=tempfile.mkdtemp(dir=root))
        for count in counts:
            folder = latin(spec, metric, ranges, count, root).output_dir or ""
            answer = predict_sweep(folder, [dict(row.at) for row in truth.rows])
            values, bands = np.array([(p.value, p.two_sigma) for p in answer.predictions]).T
            misses = np.abs(values - truth.data["value"].values)
            held = f"{(misses <= bands).sum()} of {fresh} | {answer.coverage:.0%}"
            print(
                f"| {name} | {count} | {held} | {np.median(bands):.2g} | {misses.max():.2g} |",
                flush=True,
            )


def main() -> None:
    """On one core, so that wall time less the solver's time is all overhead."""
    this = psutil.Process()
    if hasattr(this, "cpu_affinity"):
        this.cpu_affinity(this.cpu_affinity()[-1:])
    with tempfile.TemporaryDirectory() as root:
        os.environ.update(YEEFLOW_HOME=f"{root}/home", PREFECT_HOME=f"{root}/prefect")
        for part in (overhead, coverage):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part(Path(root))
        shut_down()


if __name__ == "__main__":
    main()
