"""Whole jobs, from command to answer, through yeeflow, Meep and openEMS.

    python -m benchmarks.speed --meep DIR [--openems PYTHON] [--seed N] [SCENE ...]

Each job runs from a cold command line, and then from Python with the engine warm.
DIR is an environment made by `micromamba create -p DIR -c conda-forge 'pymeep=*=mpi_mpich*'`.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np

import yeeflow as yf
from benchmarks.speed.scenes import TABLE, Draw
from yeeflow.engine.client import shut_down
from yeeflow.results.result import open_result
from yeeflow.schemas import cost
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.machine import solver_threads
from yeeflow.schemas.spec import load_simulation

HERE = Path(__file__).parent
OPENEMS_SCENES = ("strip", "long_strip", "flux_200")
AGREEMENT = 0.1  # smoothing, layers and the place of H differ, by a few per cent on these meshes
LONG_JOB_S = 30


class Race(NamedTuple):
    rival_s: float
    cold: float  # how many times sooner we finish
    warm: float
    apart: float


def timed(*command, **environment):
    began = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if done.returncode:
        sys.exit(
            f"{' '.join(map(str, command))} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}"
        )
    return time.perf_counter() - began


def cold(spec, folder):
    file = folder.with_suffix(".json")
    file.write_text(json.dumps(spec))
    return timed(Path(sys.executable).with_name("yeeflow"), "run", file, "-o", folder)


def begun(spec):
    return spec | {"run": spec["run"] | {"n_steps": 16}}


def warm(spec, folder):
    """An engine that has just taken a few steps of this job has its kernel compiled."""
    yf.run(begun(spec), folder / "first", reuse=False)
    began = time.perf_counter()
    yf.run(spec, folder / "warm", reuse=False)
    return time.perf_counter() - began


def rival(folder, *command):
    seconds = timed(*command, folder / "job.json", folder / "rival.json", OMP_NUM_THREADS="1")
    return seconds, json.loads((folder / "rival.json").read_bytes())


def difference(ours, theirs, scaled=False):
    a, b = (np.array([watts[name] for name in ours]) for watts in (ours, theirs))
    return np.abs(a - b * (a[0] / b[0] if scaled else 1)).max() / np.abs(a).max()


def compare(name, spec, folder, args):
    sim, threads = load_simulation(spec), solver_threads()
    grid = Grid.of(sim)
    job = {
        "spec": spec,
        "cells": grid.shape,
        "dt_s": grid.dt_s,
        "steps": grid.n_steps,
        "threads": threads,
    }
    (folder / "job.json").write_text(json.dumps(job))
    low_s, high_s = cost.solve_seconds(sim, grid)
    cold(begun(spec), folder / "ever")  # makes Prefect's database, and Taichi's cached kernel
    ours_s, warm_s = cold(spec, folder / "run"), warm(spec, folder)
    result = open_result(folder / "run")
    run, planes = result.manifest["run"], [m for m in sim.monitors if m.type == "flux"]
    watts = {m.name: float(result.read(m.name, "flux")[len(m.freqs_hz) // 2]) for m in planes}
    row = {
        "Scene": f"`{name}`",
        "Cells": " × ".join(str(n) for n in grid.shape if n > 1),
        "Steps": grid.n_steps,
        "Cold, s": f"{ours_s:.3g}",
        "start, write": f"{ours_s - run['wall_seconds'] - run['setup_seconds']:.1f}",
        "set up": f"{run['setup_seconds']:.1f}",
        "step": f"{run['wall_seconds']:.3g}",
        "Warm, s": f"{warm_s:.3g}",
        "Estimate, s": f"{low_s:.3g} to {high_s:.3g}"
        + ("" if low_s <= run["wall_seconds"] <= high_s else " MISSED"),
    }
    rivals = {
        "Meep": args.meep
        and [
            args.meep / "bin/mpirun",
            "-np",
            str(threads),
            args.meep / "bin/python",
            HERE / "meep_job.py",
        ],
        "openEMS": name in OPENEMS_SCENES
        and args.openems
        and [args.openems, HERE / "openems_job.py"],
    }
    ratios = {}
    for rival_name, command in rivals.items():
        row[rival_name] = ""
        if command:
            seconds, answer = rival(folder, *command)
            apart = difference(
                watts, answer["watts"], scaled=rival_name == "openEMS" or name == "graded"
            )
            verdict = "" if apart <= AGREEMENT else " DISAGREES"
            row[rival_name] = (
                f"{seconds:.1f} s, **{seconds / ours_s:.1f}×**, {apart:.1%} apart{verdict}"
            )
            if "step_s" in answer:
                row[rival_name] += (
                    f" (set-up {answer['setup_s']:.1f}, steps {answer['step_s']:.1f})"
                )
            ratios[rival_name] = Race(seconds, seconds / ours_s, seconds / warm_s, apart)
    return row, ratios


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", default=list(TABLE))
    parser.add_argument("--meep", type=Path)
    parser.add_argument("--openems", help="a Python that has openEMS, such as /usr/bin/python3")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--steps", type=float, default=1.0, help="scales the number of steps")
    args = parser.parse_args()
    found = []
    with tempfile.TemporaryDirectory() as scratch:
        # Fresh homes, so that no finished run is reused.
        os.environ.update(PREFECT_HOME=f"{scratch}/prefect", YEEFLOW_HOME=f"{scratch}/yeeflow")
        for name in args.scenes:
            Path(scratch, name).mkdir()
            row, ratios = compare(
                name, TABLE[name](Draw(args.seed, args.steps)), Path(scratch, name), args
            )
            if not found:
                print("|", " | ".join(row), "|\n" + "|---" * len(row) + "|")
            print("|", " | ".join(map(str, row.values())), "|", flush=True)
            found.append(ratios)
        shut_down()  # a warm engine, before its home is removed
    for name in ("Meep", "openEMS"):
        races = [row[name] for row in found if name in row and row[name].rival_s > LONG_JOB_S]
        for start in ("cold", "warm") if races else ():
            ratios = [getattr(race, start) for race in races]
            print(f"\n{len(races)} jobs that take {name} over {LONG_JOB_S} s, {start}:", end=" ")
            print(f"geometric mean {geometric_mean(ratios):.1f}×, least {min(ratios):.1f}×")
    sys.exit(any(race.apart > AGREEMENT for row in found for race in row.values()))


main()
