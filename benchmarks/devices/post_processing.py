"""Times the far field of a large 3D run, and checks its power against the flux.

python -m benchmarks.devices.post_processing
"""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.studies.in_process import solved
from yeeflow import Result
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.metrics.loading import load_metric
from yeeflow.schemas.grid import Grid

ANTENNA = {
    "band": {"from": "0.9 um", "to": "1.1 um", "points": 20},
    "domain": {"x": "7 um", "y": "7 um", "z": ["-1.5 um", "3.5 um"]},
    "objects": [
        {"type": "box", "material": 1.45, "z": ["-inf", 0]},
        {"type": "cylinder", "material": 1.6, "radius": "2.5 um", "z": [0, "0.4 um"]},
    ],
    "sources": [{"type": "dipole", "center": "[0.3, 0.1, 0.2] um", "polarization": "Ex"}],
    "numerics": {"cells_per_wavelength": 16},
}
DIRECTIONS = {
    "theta_deg": np.linspace(0, 180, 100).tolist(),
    "phi_deg": np.linspace(0, 360, 100, endpoint=False).tolist(),
}
POWER, EMITTED = {"kind": "far_field"}, {"kind": "emission", "quantity": "power"}
METRICS = {
    "intensity, 20 × 10,000": {"kind": "far_field", "quantity": "intensity", **DIRECTIONS},
    "directivity, 20 × 10,000": {"kind": "far_field", "quantity": "directivity", **DIRECTIONS},
    "power within NA 0.6": POWER | {"numerical_aperture": 0.6},
    "far-field power / flux": {"kind": "ratio", "of": [POWER, EMITTED]},
}


def main():
    metrics = {name: load_metric(metric) for name, metric in METRICS.items()}
    sim = metrics["far-field power / flux"].runs_of(lay_out(ANTENNA))["main"]
    with tempfile.TemporaryDirectory() as cache:
        began = time.process_time()
        result = Result(solved(sim, Path(cache)))
        solve_s, steps = time.process_time() - began, result.manifest["run"]["steps_run"]
        print(f"solve: {Grid.of(sim).shape} cells, {steps} steps, {solve_s:.1f} CPU seconds")
        for name, metric in metrics.items():
            began = time.process_time()
            values = metric.reduce({"main": result}).values
            seconds = time.process_time() - began
            span = f"{min(values):.6g} to {max(values):.6g}"
            print(f"{name}: {seconds:.2f} s, {seconds / solve_s:.1%} of the solve; {span}")


if __name__ == "__main__":
    main()
