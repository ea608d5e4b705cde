"""The solver's own figures, without Prefect: stepping, monitors, set-up, memory and estimates.

    python -m benchmarks.speed.solver_only [--device D] targets | estimates [SCENE ...] | gpu

Each solve has a fresh process, so its set-up includes compiling.
"""

import argparse
import json
import os
import resource
import subprocess
import sys

import numpy as np

from benchmarks.speed.scenes import OXIDE, SILICON, TABLE, Draw, band
from tests.physics import scenes as s
from yeeflow.schemas import cost
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.spec import load_simulation

FIELDS = ("Ex", "Ey", "Ez", "Hx", "Hy", "Hz")


def solved(spec, device, **environment):
    command = [sys.executable, "-m", __spec__.name, "--device", device, "child"]
    done = subprocess.run(
        command,
        input=json.dumps(spec),
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout.splitlines()[-1])


def child(device, _):
    run = s.run(json.load(sys.stdin), device).run
    print(
        json.dumps(run | {"peak_bytes": 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss})
    )


def cube(cells, steps, monitors=(), dl=0.025):
    middle = np.full(3, cells // 2 * dl)
    structures = [s.box(middle, [999, 0.5, 0.22], SILICON), s.sphere(middle + 0.9, 0.5, OXIDE)]
    run = {"n_steps": steps, "shutoff": 0.0}
    return s.spec(
        [cells * dl] * 3,
        dl,
        "pml pml pml",
        [s.dipole(middle, "Ey")],
        monitors,
        structures,
        run,
        subpixel=True,
    )


def crossing(cells, steps, dl=0.02):
    """Two strips, and a 100-frequency plane of four components across each of the four ends."""
    size, spec = np.array(cells) * dl, cube(cells[0], steps, dl=dl)
    guides = [s.box(size / 2, extent, SILICON) for extent in ([999, 0.5, 0.22], [0.5, 999, 0.22])]
    ports = []
    for axis, end in np.ndindex(2, 2):
        centre, extent = size / 2 + dl / 4, [2.4, 2.4, 1.6]
        centre[axis], extent[axis] = [1.0, size[axis] - 1.0][end] + dl / 4, 0
        fields = [name for name in FIELDS if name[1] != "xy"[axis]]
        ports.append(
            s.phasor(f"port{axis}{end}", centre, *fields, size_um=extent, freqs_hz=band(100))
        )
    source = s.dipole([0.5, *size[1:] / 2], "Ey")
    return spec | {
        "size_um": size.tolist(),
        "structures": guides,
        "sources": [source],
        "monitors": ports,
    }


def targets(device, _):
    two, one = solved(cube(200, 1500), device), solved(cube(200, 400), device, YEEFLOW_THREADS="1")
    rate = two["mcells_per_s"]
    print(f"200³ with PML: {rate:.0f} Mcells/s, {rate / one['mcells_per_s']:.2f} times one thread")
    planes = [
        s.phasor(f"p{x}", [x, 2.5, 2.5], *FIELDS, size_um=[0, 5, 5], freqs_hz=band(100))
        for x in (1.00625, 4.00625)
    ]
    pairs = [
        [solved(cube(200, 1500, monitors), device)["wall_seconds"] for monitors in ((), planes)]
        for _ in range(5)
    ]
    added = sorted(watched / plain - 1 for plain, watched in pairs)
    print("Two planes, 100 frequencies, six components:", *(f"{each:+.1%}" for each in added))
    runs = {cells: solved(cube(cells, 96), device) for cells in (200, 216, 400, 465)}
    setup_s, stepping_s = runs[216]["setup_seconds"], 3000 * 216**3 / rate / 1e6
    print(f"Set-up of 216³: {setup_s:.2f} s, {setup_s / stepping_s:.1%} of 3,000 steps")
    growth = (runs[400]["peak_bytes"] - runs[200]["peak_bytes"]) / (400**3 - 200**3)
    print(f"Memory from 200³ to 400³: {growth:.1f} bytes a cell")
    print("Mcells/s by size:", {f"{n}³": round(run["mcells_per_s"]) for n, run in runs.items()})


def estimates(device, names):
    print("| Scene | Steps, s | Estimate, s | Peak, MB | Estimate, MB |\n" + "|---" * 5 + "|")
    for name in names or TABLE:
        spec = TABLE[name](Draw(1, 0.4))
        sim, run = load_simulation(spec), solved(spec, device)
        low, high = cost.solve_seconds(sim, Grid.of(sim), device)
        seconds = f"{run['wall_seconds']:.3f} | {low:.3f} to {high:.3f}"
        peak, estimate = run["peak_bytes"], cost.memory_bytes(sim, Grid.of(sim))
        print(f"| `{name}` | {seconds} | {peak / 1e6:.0f} | {estimate / 1e6:.0f} |", flush=True)


def gpu(device, _):
    for name, spec in [
        ("512³ with CPML", cube(512, 1500)),
        ("Crossing, 600 × 600 × 130", crossing((600, 600, 130), 6000)),
    ]:
        run = solved(spec, device)
        print(f"{name}: {run['mcells_per_s'] / 1e3:.1f} Gcells/s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["targets", "estimates", "gpu", "child"])
    parser.add_argument("scenes", nargs="*")
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    globals()[args.what](args.device, args.scenes)
