"""Prints the figures of docs/modes.md and docs/s-parameters.md.

    python -m benchmarks.ports [--meep DIR] [JOB ...]

DIR is Meep's environment, as for benchmarks.speed. Times are CPU seconds of this process, or for
a study and for Meep, seconds on the clock.
"""

import argparse
import json
import re
import subprocess
import tempfile
import time
from pathlib import Path

import gdstk

import yeeflow as yf
from benchmarks.ports import jobs
from yeeflow.agent_tools import solve_modes
from yeeflow.photonics.materials import index_at
from yeeflow.schemas.constants import C0

HERE = Path(__file__).parent
SOLVED = ("straight_guide", "splitter", "coupler", "ring", "grating_coupler")
STUDIES = {"splitter": ("in", "up", 2e-3, 720), "grating_coupler": ("guide", "fibre", 3e-3, 240)}
MEEP_PIXELS = {"splitter": (20, 30), "grating_coupler": (30, 50)}


def cross_section(case):
    """A spec for an entry of modes.json, at 10 nm cells."""
    shape, n = case["geometry"], case["indices"]
    size_um = [0.01, 0.01 if shape["type"] == "slab" else 2.6, 2.4]
    core = {"type": "box", "center_um": [0, size_um[1] / 2, 1.2]}
    if shape["type"] == "circle":
        core |= {"type": "cylinder", "axis": "x", "radius_um": shape["radius_um"], "length_um": 9}
    else:
        core |= {"size_um": [9, shape.get("width_um", 9), shape["thickness_um"]]}
    structures = [{"geometry": core, "medium": {"permittivity": n["core"] ** 2}}]
    if "substrate" in n:
        below = {"type": "box", "center_um": [0, 0, 0], "size_um": [9, 9, 2.4]}
        structures.insert(0, {"geometry": below, "medium": {"permittivity": n["substrate"] ** 2}})
    return {
        "size_um": size_um,
        "grid": {"type": "uniform", "dl_um": 0.01},
        "run": {"n_steps": 1},
        "background": {"permittivity": n.get("cladding", n.get("cover")) ** 2},
        "subpixel": True,
        "subpixel_method": "tensor_full",
        "boundaries": {"x": "periodic", "y": "periodic" if shape["type"] == "slab" else "pml"},
        "structures": structures,
    }


def modes(folder):
    for name, case in json.loads(
        (HERE.parents[1] / "tests/physics/cases/modes.json").read_bytes()
    ).items():
        spec, began = cross_section(case), time.process_time()
        found = {mode.label: mode.n_eff for mode in solve_modes(spec, "x", 0, 1.55, 2).modes}
        seconds = time.process_time() - began
        for label, exact in case["n_eff"].items():
            label = label.replace("HE11", "TE0")
            metric = {"kind": "mode", "mode": label, "wavelength_um": 1.55}
            study = yf.converge(spec, metric, 2e-4, output_dir=folder / f"{name}-{label}")
            print(
                f"{name} {label}: exact {exact:.6f}, error at 10 nm {found[label] - exact:+.1e} "
                f"({seconds:.2f} s); study {study.value:.6f} ± {study.uncertainty:.1e}, "
                f"error {study.value - exact:+.1e} ({study.verdict}, {study.seconds:.0f} s)"
            )


def study(name, folder):
    port_in, port_out, atol, budget_s = STUDIES[name]
    metric = {"kind": "s_parameter", "port_in": port_in, "port_out": port_out}
    metric["freq_hz"] = C0 / 1.55e-6
    found = yf.converge(jobs.example(name), metric, atol, None, budget_s, folder / name)
    rungs = ", ".join(f"{rung.metric:.5f}" for rung in found.ladder)
    print(f"{name} study: {found.sentence} ({found.verdict}, {found.seconds:.0f} s)")
    print(f"  rungs {rungs}; errors {found.budget}")


def in_meep(name, environment, folder):
    job = {"silicon": 3.476, "oxide": 1.444}
    if name == "splitter":
        (cell,) = gdstk.read_gds(jobs.EXAMPLES / "splitter.gds").cells
        job = {"silicon": index_at("Si", 1.55).real, "oxide": index_at("SiO2", 1.55).real}
        job["outlines"] = [polygon.points.tolist() for polygon in cell.polygons]
    (folder / "job.json").write_text(json.dumps(job))
    for pixels in MEEP_PIXELS[name]:
        command = [environment / "bin/python", HERE / "meep_job.py", name, str(pixels), "job.json"]
        began = time.perf_counter()
        printed = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
        power = float(re.findall(r"^power (\S+)", printed.stdout, re.MULTILINE)[0])
        print(
            f"{name} in Meep, {pixels} pixels/µm: {power:.5f} ({time.perf_counter() - began:.0f} s)"
        )


def main():
    names = [
        "modes",
        *SOLVED,
        *(f"{name}-{kind}" for kind in ("study", "meep") for name in STUDIES),
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meep", type=Path)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(names))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for job in args.jobs or names:
            name, _, kind = job.partition("-")
            if job == "modes":
                modes(Path(scratch))
            elif kind == "study":
                study(name, Path(scratch))
            elif kind == "meep" and args.meep:
                in_meep(name, args.meep, Path(scratch))
            elif not kind:
                began = time.process_time()
                figures = getattr(jobs, name)(jobs.example(name), Path(scratch))
                text = "; ".join(f"{what} {value:.6g}" for what, value in figures.items())
                print(f"{name}: {text} ({time.process_time() - began:.1f} s)")


main()
