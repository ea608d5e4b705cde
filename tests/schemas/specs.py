"""Small specs to edit, and the external corpus where it is present."""

import json
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[3] / "shared"
CORPUS = SHARED / "specs"
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason="the spec corpus is absent")

F0 = 2e14
PULSE = {"type": "gaussian_pulse", "freq0_hz": F0, "fwidth_hz": 3e13}
CW = {"type": "cw", "freq0_hz": F0}
DELETE = object()


def dipole(*center_um, polarization="Ez"):
    return {
        "type": "point_dipole",
        "center_um": list(center_um),
        "polarization": polarization,
        "source_time": PULSE,
    }


def flux(position_um, name="T", freqs_hz=(F0,)):
    return {
        "type": "flux",
        "name": name,
        "axis": "z",
        "position_um": position_um,
        "freqs_hz": list(freqs_hz),
    }


def box(center_um, size_um, **medium):
    geometry = {"type": "box", "center_um": center_um, "size_um": size_um}
    return {"geometry": geometry, "medium": {"permittivity": 2.25} | medium}


def layer(low_um, high_um, **medium):
    return box([0, 0, (low_um + high_um) / 2], [99, 99, high_um - low_um], **medium)


# 40 × 48 × 56 cells; the interior starts at 0.6 µm and ends 0.6 µm before the far faces.
OPEN = {
    "size_um": [2, 2.4, 2.8],
    "grid": {"type": "uniform", "dl_um": 0.05},
    "run": {"n_steps": 600},
    "boundaries": {},
    "structures": [box([1, 1.2, 1.4], [0.2, 0.3, 0.4])],
    "sources": [dipole(1, 1.1, 1.2)],
    "monitors": [flux(2.0)],
}
WAVE = {"axis": "z", "direction": "+", "polarization": "Ex", "source_time": PULSE}
LIT = OPEN | {
    "boundaries": {"x": "periodic", "y": "periodic"},
    "sources": [WAVE | {"type": "plane_wave", "position_um": 0.8}],
}
BOXED = OPEN | {
    "sources": [WAVE | {"type": "tfsf_box", "center_um": [1, 1.2, 1.4], "size_um": [0.5, 0.7, 0.9]}]
}


def edited(spec, edits=None):
    """A copy with values put at dotted paths, such as "sources.0.axis"."""
    spec = json.loads(json.dumps(spec))
    for path, value in (edits or {}).items():
        *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
        owner = spec
        for key in parents:
            owner = owner[key]
        if value is DELETE:
            del owner[last]
        else:
            owner[last] = json.loads(json.dumps(value))
    return spec


def corpus_spec(name):
    return json.loads((CORPUS / "valid" / f"{name}.json").read_bytes())
