"""Changes of a lopsided scene that must leave its answer alone."""

import copy

import numpy as np
import pytest

from tests.backends import skip_if_emulated
from tests.physics import scenes as s
from yeeflow.schemas.constants import EPS0, MU0
from yeeflow.schemas.grid import yee_offset

DL = 0.05
ROUNDING = 2e-5  # of the peak: float32 noise over some hundred steps
POLES = {"poles": [{"resonance_frequency_hz": 6e14, "delta_eps": 1.5, "linewidth_hz": 2e13}]}


def on_sample(component, cell):
    return [(i + yee_offset(component, a)) * DL for a, i in enumerate(cell)]


def lopsided(seed, faces, cells=(26, 22, 30), **keys):
    rng = np.random.default_rng(seed)
    middle = np.array(cells) * DL / 2

    def near_middle():
        return (middle + rng.uniform(-0.08, 0.08, 3)).tolist()

    def sample(component):
        return on_sample(component, np.array(cells) // 2 + rng.integers(-4, 4, 3))

    structures = [
        s.box(near_middle(), rng.uniform(0.2, 0.4, 3).tolist(), 3.0, **POLES),
        s.sphere(near_middle(), rng.uniform(0.1, 0.2), 6.0),
    ]
    sources = [s.dipole(sample(c), c, amplitude=a) for c, a in (("Ex", 1.0), ("Hy", 300.0))]
    monitors = [s.probe(c, sample(c), c) for c in ("Ez", "Hx")]
    smoothing = {"subpixel": True, "subpixel_method": "tensor_full", "pml_num_layers": 5}
    run = {"n_steps": 500, "shutoff": 0.0}
    return s.spec(2 * middle, DL, faces, sources, monitors, structures, run, **smoothing | keys)


def placed(spec):
    """Every part of a spec that has a centre."""
    return [*spec["sources"], *spec["monitors"], *(x["geometry"] for x in spec["structures"])]


def assert_same_traces(a, b, signs=None):
    for name, trace in a.monitors.items():
        other = b.monitors[name].values * (signs or {}).get(name, 1)
        assert np.abs(trace.values).max() > 0
        assert np.abs(trace.values - other).max() < ROUNDING * np.abs(trace.values).max()


@pytest.mark.parametrize("order", [(1, 2, 0), (1, 0, 2), (2, 1, 0)])
def test_permuting_the_axes(order):
    spec = lopsided(sum(order[:2]), "pml periodic pmc")
    turned = copy.deepcopy(spec)
    handed = 1 if order == (1, 2, 0) else -1

    def renamed(component):
        return component[0] + "xyz"[order.index("xyz".index(component[1]))]

    for part in [turned, *placed(turned)]:
        for key in {"center_um", "size_um"} & set(part):
            part[key] = [part[key][a] for a in order]
    turned["boundaries"] = {
        new: spec["boundaries"]["xyz"[a]] for new, a in zip("xyz", order, strict=True)
    }
    for source in turned["sources"]:
        source["polarization"] = renamed(source["polarization"])
    turned["sources"][1]["amplitude"] *= handed
    for monitor in turned["monitors"]:
        monitor["fields"] = [renamed(monitor["fields"][0])]
    assert_same_traces(s.run(spec), s.run(turned), {"Hx": handed})


@pytest.mark.parametrize("face", ["pml", "pec", "pmc", "periodic"])
def test_mirroring_the_scene(face):
    spec = lopsided(3, f"{face} pml pec")
    mirrored = copy.deepcopy(spec)
    for part in placed(mirrored):
        part["center_um"][0] = spec["size_um"][0] - part["center_um"][0]
    for source in mirrored["sources"]:
        source["amplitude"] *= -1  # Ex and Hy are odd under this mirror
    assert_same_traces(s.run(spec), s.run(mirrored))


@pytest.mark.parametrize("axis", range(3))
def test_shifting_a_periodic_cell_across_its_seam(axis):
    spec = lopsided(4, "periodic periodic periodic")
    shifted, period = copy.deepcopy(spec), spec["size_um"][axis]
    for part in placed(shifted):
        part["center_um"][axis] += 11 * DL
    for part in [*shifted["sources"], *shifted["monitors"]]:
        part["center_um"][axis] = (part["center_um"][axis] + 1e-9) % period
    images = copy.deepcopy(shifted["structures"])
    for image in images:
        image["geometry"]["center_um"][axis] -= period
    shifted["structures"] = [
        x for pair in zip(shifted["structures"], images, strict=True) for x in pair
    ]
    assert_same_traces(s.run(spec), s.run(shifted))


@pytest.mark.parametrize(("mirror", "cells"), [(-1, 13), (-1, 14), (1, 13)])
def test_a_symmetry_plane_equals_the_whole_domain(mirror, cells):
    def scene(x0, **keys):
        sources = [
            s.dipole([x0 + side * 3 * DL, 0.5, 0.725], "Ez", amplitude=1.0 if side > 0 else mirror)
            for side in ((1, -1) if x0 else (1,))
        ]
        monitors = [s.probe("p", [x0 + 0.225, 0.6, 0.5], "Ex"), s.flux("up", 1.1)]
        structures = [s.sphere([x0, 0.53, 0.71], 0.22, 6.0)]
        smoothing = {"subpixel": True, "subpixel_method": "tensor_full", "pml_num_layers": 5}
        size = [x0 + cells * DL, 1.1, 1.5]
        return s.run(
            s.spec(
                size,
                DL,
                "pml pml pml",
                sources,
                monitors,
                structures,
                {"n_steps": 900},
                **smoothing,
                **keys,
            )
        )

    half, whole = scene(0, symmetry=[mirror, 0, 0]), scene(cells * DL)
    np.testing.assert_allclose(half.monitors["up"].watts, whole.monitors["up"].watts, rtol=1e-4)
    traces = [r.monitors["p"].values[:600] for r in (half, whole)]
    assert np.abs(traces[0] - traces[1]).max() < ROUNDING * np.abs(traces[1]).max()


def test_source_and_probe_can_be_swapped():
    ends = [("Ex", on_sample("Ex", (10, 9, 12))), ("Ez", on_sample("Ez", (16, 13, 17)))]
    runs = []
    for (driven, here), (read, there) in (ends, ends[::-1]):
        spec = lopsided(5, "pml periodic pec")
        runs.append(
            s.run(
                spec
                | {"sources": [s.dipole(here, driven)], "monitors": [s.probe("p", there, read)]}
            )
        )
    assert_same_traces(*runs)


def test_a_closed_lossless_box_keeps_its_energy(device):
    """The conserved sum is Eⁿ·Dⁿ + µ·Hⁿ⁻½·Hⁿ⁺½, so it needs two steps running."""
    skip_if_emulated(device)
    steps = 100_000
    fields = ["Ex", "Ey", "Ez", "Hx", "Hy", "Hz"]
    monitors = [
        s.snapshot(f"at{n}", *fields, interval_steps=n) for n in (2000, 2001, steps - 1, steps)
    ]
    structures = [s.box([0, 0, 0], [0.41, 9, 9], 4.0)]
    source = s.dipole([0.3, 0.2, 0.17], "Ez", s.pulse(6e14, 1e14))
    run = {"n_steps": steps, "shutoff": 0.0}
    recording = s.run(
        s.spec([0.6, 0.5, 0.4], DL, "pec periodic pec", [source], monitors, structures, run), device
    )
    inside = [(np.arange(12) + 0.5 * (c == 0)) * DL < 0.205 for c in range(3)]
    permittivity = np.where(inside, 4.0, 1.0)[:, None, None, :]

    def energy(step):
        now, then = (recording.monitors[f"at{n}"].values[0].astype(float) for n in (step, step + 1))
        return EPS0 * (permittivity * now[:3] ** 2).sum() + MU0 * (now[3:] * then[3:]).sum()

    assert energy(steps - 1) == pytest.approx(energy(2000), rel=1e-5, abs=0)
