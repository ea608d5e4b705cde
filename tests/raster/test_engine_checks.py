"""The engine stage refuses what would be unstable or wrong, and nothing else."""

import math
import re

import pytest

from tests.schemas.specs import BOXED, CW, F0, LIT, OPEN, WAVE, box, dipole, edited, layer
from yeeflow.raster.checks import engine_issues
from yeeflow.schemas.constants import C0
from yeeflow.schemas.spec import load_simulation

K0 = math.tau * F0 / C0 * 1e-6
DT = 0.99 * 0.05e-6 / (C0 * math.sqrt(3))
POLE = {"resonance_frequency_hz": 5e14, "delta_eps": 1}
REGION = {"type": "field_dft", "name": "F", "size_um": [0.4, 0.4, 0], "freqs_hz": [F0]}
MODE = WAVE | {"type": "mode_source", "position_um": 1.4, "n_eff": 1.2, "profile": [1] * 1920}
GRADED = {
    "type": "graded",
    "dl_um": 0.05,
    "coords": {"z": [0.04 * i + 2e-4 * i * i for i in range(56)]},
}
OBLIQUE = edited(
    LIT,
    {
        "boundaries": {"x": "bloch", "y": "bloch"},
        "sources.0.angle_theta": 0.5,
        "sources.0.angle_phi": 2.0,
        "bloch_k_per_um": [K0 * math.sin(0.5) * math.cos(2), K0 * math.sin(0.5) * math.sin(2), 0],
    },
)
FLAT_BLOCH = edited(
    OPEN,
    {"size_um.0": 0.05, "boundaries.x": "bloch", "sources.0.center_um.0": 0, "structures": []},
)


def issues(spec, edits):
    return engine_issues(load_simulation(edited(spec, edits)))


def drude(share_of_bound):
    plasma_hz = share_of_bound * math.sqrt(2.25 - 0.99**2) / (math.pi * DT)
    return {"structures.0.medium.drude": [{"plasma_frequency_hz": plasma_hz}]}


@pytest.mark.parametrize(
    ("spec", "edits"),
    [
        (OPEN, drude(0.999)),
        (OPEN, {"subpixel": True, "subpixel_method": "tensor_full", "grid": GRADED} | drude(0.1)),
        (OPEN, {"subpixel": True, "structures.0.medium.permittivity_xyz": [1, 2, 3]}),
        (OPEN, {"sources.0.source_time": CW}),
        (OPEN, {"monitors.0.freqs_hz": [F0 + 11.99 * 3e13]}),
        (OPEN, {"monitors": [REGION | {"center_um": [1.0125] * 3, "fields": ["Ex", "Ez"]}]}),
        (OPEN, {"monitors": [REGION | {"center_um": [1.04] * 3, "fields": ["Ex"]}]}),
        (OPEN, {"sources": [MODE | {"nu": 40, "nv": 48}]}),
        (OPEN, {"symmetry": [1, 0, 0], "sources": [dipole(0, 1, 1)]}),
        (FLAT_BLOCH, {"bloch_k_per_um": [4, 0, 0], "field_precision": "fp16"}),
        (LIT, {"grid": GRADED}),
        (LIT, {"structures": [layer(-1, 1)]}),
        (LIT, {"structures": [layer(0.825, 1, conductivity_s_per_m=5)]}),
        (LIT, {"structures": [layer(-1, 0.8), layer(0.8, 1)]}),
        (OBLIQUE, {}),
        (BOXED, {}),
        (BOXED, {"grid": GRADED, "structures": []}),
        (BOXED, {"structures": [layer(1.4, 9, lorentz=POLE), box([1, 1.2, 1.3], [0.2] * 3)]}),
        (
            BOXED,
            {
                "symmetry": [-1, 0, 0],
                "sources.0.center_um.0": 0,
                "structures": [box([0, 1.2, 1.4], [0.2] * 3)],
            },
        ),
        (
            BOXED,
            {
                "boundaries.x": "periodic",
                "sources.0.size_um.0": 2,
                "structures.0.geometry.size_um.0": 9,
            },
        ),
    ],
)
def test_accepted(spec, edits):
    assert issues(spec, edits) == []


@pytest.mark.parametrize(
    ("spec", "edits", "words"),
    [
        (OPEN, drude(1.001), "unstable"),
        (OPEN, {"sources.0.source_time": CW, "monitors.0.freqs_hz": [F0 * 1.000001]}, "is CW"),
        (OPEN, {"monitors.0.freqs_hz": [F0 + 12.01 * 3e13]}, "12 fwidth"),
        (
            OPEN,
            {
                "monitors": [REGION | {"center_um": [1.04] * 3, "fields": ["Hx", "Ez"]}],
                "monitors.0.center_um.2": 1.0125,
            },
            "snaps",
        ),
        (OPEN, {"grid": GRADED, "monitors.0.position_um": 0.5}, "absorbing layers"),
        (OPEN, {"sources": [MODE | {"nu": 48, "nv": 40}]}, "nu, nv"),
        (OPEN, {"sources": [MODE | {"nu": 40, "nv": 48, "position_um": 9}]}, "absorbing layers"),
        (OPEN, {"size_um": [40, 40, 40]}, "cells"),
        (OPEN, {"run": {"run_time_s": 1}}, "steps"),
        (OPEN, {"symmetry": [1, 0, 0], "boundaries.x": "bloch"}, "mirror"),
        (OPEN, {"sources.0.source_time.freq0_hz": 2e17, "monitors": []}, "time step"),
        (FLAT_BLOCH, {"bloch_k_per_um": [30, 0, 0]}, "Courant sum"),
        (LIT, {"sources.0.position_um": 0.6}, "absorbing layers"),
        (LIT, {"sources.0.position_um": 1.4}, "cuts the medium of structures[0]"),
        (LIT, {"structures": [layer(0.81, 1)]}, "cuts"),
        (LIT, {"structures": [layer(-1, 1, conductivity_s_per_m=5)]}, "lies in"),
        (LIT, {"boundaries.x": "bloch", "bloch_k_per_um": [0.1, 0, 0]}, "bloch_k_per_um"),
        (OBLIQUE, {"structures": [layer(-1, 1)]}, "index 1.5"),
        (OBLIQUE, {"sources.0.angle_phi": 1.0}, "bloch_k_per_um"),
        (OBLIQUE, {"sources.0.angle_theta": 30}, "π/2"),
        (BOXED, {"sources.0.size_um.0": 0.9, "sources.0.center_um.0": 1.1}, "A face"),
        (BOXED, {"structures.0.geometry.size_um.1": 0.8}, "across y"),
        (BOXED, {"structures": [box([1.28, 1.2, 1.4], [0.06, 0.1, 0.1])]}, "across x"),
        (BOXED, {"structures.0.geometry.center_um.2": 1.8}, "exit face"),
        (BOXED, {"structures": [layer(1.4, 9, lorentz=POLE)], "sources.0.direction": "-"}, "entry"),
        (BOXED, {"symmetry": [1, 0, 0]}, "symmetry"),
        (BOXED, {"boundaries.x": "bloch", "bloch_k_per_um": [1, 0, 0]}, "normal incidence"),
    ],
)
def test_refused(spec, edits, words):
    (found,) = issues(spec, edits)
    assert found.id == "engine-rejected"
    assert words in found.message


@pytest.mark.parametrize(
    ("spec", "edits"),
    [
        (OPEN, drude(3)),
        (OPEN, {"structures.0.medium.lorentz": POLE | {"resonance_frequency_hz": 9e15}}),
        (FLAT_BLOCH, {"bloch_k_per_um": [30, 0, 0]}),
    ],
)
def test_the_advised_courant_is_stable_and_not_wasteful(spec, edits):
    (found,) = issues(spec, edits)
    courant = float(re.search(r"courant to (\S+)", found.fix)[1])
    assert issues(spec, edits | {"run.courant": courant}) == []
    assert issues(spec, edits | {"run.courant": 1.04 * courant}) != []  # found to 2%, less 1%


@pytest.mark.parametrize(
    ("edits", "id"),
    [
        ({"symmetry": [-1, 0, 0], "sources": [dipole(0.02, 1, 1)]}, "source-pinned"),
        ({"boundaries.y": "pec", "sources": [dipole(1, 0, 1, polarization="Hy")]}, "source-pinned"),
        ({"structures.0.medium.pec": True, "sources": [dipole(1, 1.2, 1.4)]}, "source-pinned"),
        ({"sources.0.source_time.offset": 3}, "pulse-truncated"),
    ],
)
def test_warned(edits, id):
    assert [(found.id, found.severity) for found in issues(OPEN, edits)] == [(id, "warning")]
