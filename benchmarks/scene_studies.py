"""Scenes with no numerics given, against exact answers: one plain run, then a study to 0.5%.

Run `python -m benchmarks.scene_studies [SEEDS]`.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.studies import exact
from benchmarks.studies.in_process import run_study, solved
from yeeflow.convergence.request import checked_study
from yeeflow.photonics.materials import index_at
from yeeflow.photonics.metrics.loading import layout_for, load_metric
from yeeflow.results.result import open_result
from yeeflow.schemas.constants import C0, UM

Problem = tuple[dict[str, Any], dict[str, Any], float]
RTOL, CELL_STEPS = 0.005, 4e9
TRANSMITTANCE = {"kind": "flux", "terms": {"T": 1}, "normalize": "incident"}
SCATTERING = {"kind": "flux", "terms": {"box": 1}, "normalize": "intensity"}


def lit(dimensions: int, wavelength_um: float, polarization: str, **keys: Any) -> dict[str, Any]:
    wave = {"type": "plane_wave", "direction": "+x", "polarization": polarization}
    return {"dimensions": dimensions, "band": f"{wavelength_um} um", "sources": [wave], **keys}


def plane(x_um: float) -> list[dict[str, Any]]:
    return [{"name": "T", "type": "flux", "axis": "x", "position": f"{x_um} um"}]


def layers(rng: np.random.Generator) -> Problem:
    wavelength, names = rng.uniform(0.6, 1.0), ["TiO2", "Ag", "SiO2", "Si"]
    thicknesses = rng.uniform([0.03, 0.01, 0.05, 0.02], [0.2, 0.03, 0.3, 0.2])
    faces = np.cumsum([0, *thicknesses])
    objects = [
        {"type": "box", "material": name, "x": f"[{faces[i]}, {faces[i + 1]}] um"}
        for i, name in enumerate(names)
    ]
    stack = [(index_at(n, wavelength) ** 2, t) for n, t in zip(names, thicknesses, strict=True)]
    scene = lit(1, wavelength, "s", objects=objects, monitors=plane(faces[-1] + 0.2))
    return scene, TRANSMITTANCE, exact.stack(stack, 2 * np.pi / wavelength)[1]


def grating(rng: np.random.Generator) -> Problem:
    index, period, fill, height = rng.uniform([1.5, 0.3, 0.3, 0.1], [3, 0.55, 0.7, 0.4])
    start, along = rng.uniform(-0.3, 0.3), bool(rng.integers(2))
    bar = {"x": f"[0, {height}] um", "y": f"[{start}, {start + fill * period}] um"}
    scene = lit(2, 1, "s" if along else "p", monitors=plane(height + 0.3))
    scene |= {"objects": [{"type": "box", "material": index, **bar}]}
    scene |= {"domain": {"y": f"{period} um"}, "boundaries": {"y": "periodic"}}
    return scene, TRANSMITTANCE, exact.grating(index**2, period, fill, height, 2 * np.pi, along)


def _round(rng: np.random.Generator, dimensions: int, polarization: str) -> tuple[Any, ...]:
    index, radius = rng.uniform([1.5, 0.08], [3, 0.2])
    shape = {"type": "sphere" if dimensions == 3 else "cylinder", "radius": f"{radius} um"}
    box = {"name": "box", "type": "flux_box", "size": [f"{2 * radius + 1.4} um"] * dimensions}
    scene = lit(dimensions, 1, polarization, objects=[shape | {"material": index}], monitors=[box])
    return scene, index**2, radius


def rod(rng: np.random.Generator) -> Problem:
    along = bool(rng.integers(2))
    scene, permittivity, radius = _round(rng, 2, "s" if along else "p")
    return scene, SCATTERING, exact.cylinder_width(permittivity, radius, 2 * np.pi, along)


def sphere(rng: np.random.Generator) -> Problem:
    scene, permittivity, radius = _round(rng, 3, "Ey")
    scene["mirrors"] = {"y": "electric", "z": "magnetic"}
    return scene, SCATTERING, exact.sphere_area(permittivity, radius, 2 * np.pi)


def disk(rng: np.random.Generator) -> Problem:
    index, order = rng.uniform(2.5, 3.5), int(rng.integers(3, 5))
    root = exact.disk_mode(index**2, order, True)
    freq_hz, place = root.real * C0 / UM / (2 * np.pi * 0.5), "[0.38, 0] um"
    scene = {
        "dimensions": 2,
        "band": f"{freq_hz} Hz",
        "objects": [{"type": "cylinder", "material": index, "radius": "0.5 um"}],
        "sources": [{"type": "dipole", "center": place, "polarization": "Ez"}],
        "monitors": [{"name": "p", "type": "probe", "center": place, "fields": ["Ez"]}],
        "mirrors": {"y": "magnetic"},
    }
    metric = {"kind": "resonance", "monitor": "p", "field": "Ez", "near_hz": freq_hz}
    return scene, metric | {"quantity": "q"}, root.real / (-2 * root.imag)


def judge(make: Callable[[np.random.Generator], Problem], seed: int, cache: Path) -> bool:
    scene, declared, truth = make(np.random.default_rng(seed))
    metric, started = load_metric(declared), time.process_time()
    layout = layout_for(scene, metric)
    layout_ms = 1e3 * (time.process_time() - started)
    runs = metric.runs_of(layout).items()
    plain = metric.reduce({name: open_result(solved(sim, cache, layout)) for name, sim in runs})
    study = checked_study(scene, metric, rtol=RTOL)
    history, verdict = run_study(study, cache, CELL_STEPS)
    value, bar = verdict.finding.value[0], verdict.finding.uncertainty
    width = np.nan if bar is None else bar[0]
    print(
        f"{make.__name__:8} {seed:4} {layout_ms:9.0f} {plain.values[0] / truth - 1:+11.2%} "
        f"{value / truth - 1:+11.3%} {width / truth:8.3%} "
        f"{sum(trial.cell_steps for trial in history.trials):10.1e} "
        f"{verdict.finding.verdict(study.tolerance)}",
        flush=True,
    )
    return bool(abs(value - truth) <= width)


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if sys.argv[1:] else 4)
    print("problem  seed layout ms plain error study error      bar cell-steps verdict")
    with tempfile.TemporaryDirectory() as folder:
        problems = (layers, grating, rod, disk, sphere)
        held = [judge(make, seed, Path(folder)) for make in problems for seed in seeds]
    print(f"The bar holds the exact answer in {sum(held)} of {len(held)} studies.")
