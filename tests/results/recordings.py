"""A lopsided spec with every monitor type, and a made-up recording of counting numbers."""

import numpy as np

from yeeflow.results.recording import FluxData, PhasorData, Recording, TimeData
from yeeflow.results.write import write_result
from yeeflow.schemas.canonical import execution_text
from yeeflow.schemas.spec import load_simulation

FREQS = [2.0e14, 1.9e14, 2.1e14]
Y_NODES = [0.0, 0.1, 0.25, 0.45, 0.65]
WATTS = np.array([3e-14, 1e-14, 2e-14])
PULSE = {"type": "gaussian_pulse", "freq0_hz": 2e14, "fwidth_hz": 3e13}


def spec(**changes):
    return {
        "size_um": [0.6, 0.85, 0.7],
        "grid": {"type": "graded", "dl_um": 0.1, "coords": {"y": Y_NODES}},
        "run": {"n_steps": 10},
        "boundaries": {"x": "pec", "y": "pec", "z": "pec"},
        "symmetry": [1, 0, 0],
        "sources": [
            {
                "type": "point_dipole",
                "center_um": [0.2, 0.25, 0.35],
                "polarization": "Ez",
                "amplitude": -2.5,
                "source_time": PULSE,
            }
        ],
        "monitors": [
            {
                "type": "field_time",
                "name": "probe",
                "center_um": [0.32, 0.3, 0.21],
                "fields": ["Ez", "Hy"],
                "interval_steps": 4,
            },
            {"type": "field_snapshot", "name": "snap", "fields": ["Hz"]},
            {
                "type": "field_dft",
                "name": "plane",
                "center_um": [0.325, 0.3, 0.325],
                "size_um": [0.4, 0.32, 0],
                "fields": ["Ex", "Ey", "Ez"],
                "freqs_hz": FREQS,
                "interval_space": [2, 1, 1],
            },
            {"type": "flux", "name": "T", "axis": "z", "position_um": 0.5, "freqs_hz": FREQS},
        ],
    } | changes


def counting(*shape):
    return np.arange(1, np.prod(shape) + 1, dtype=np.float32).reshape(shape)


def recording(run=None, **monitors):
    return Recording(
        run={"steps_run": 10, "aborted": False, "stop_reason": "energy_decay"} | (run or {}),
        device={"backend": "cpu"},
        monitors={
            "probe": TimeData(np.array([4, 8, 10]), counting(3, 2)),
            "snap": TimeData(np.array([10]), counting(1, 1, 7, 5, 6)),
            "plane": PhasorData((1, 1, 3), counting(3, 3, 1, 3, 3) * (1 + 2j)),
            "T": FluxData(WATTS, None, None),
        }
        | monitors,
    )


def text(**changes):
    return execution_text(load_simulation(spec(**changes)))


def written(folder, write=write_result, run=None, **monitors):
    write(folder, text(), recording(run, **monitors))
    return folder
