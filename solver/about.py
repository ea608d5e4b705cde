"""What this solver offers, found without importing Taichi."""

import functools
import importlib.metadata
import json
import subprocess
import sys
from typing import Any

from yeeflow.schemas.processes import child_environment

# The wire format's features of version 1.22.
PINNED_FEATURES = (
    *("absorber", "anisotropic_media", "apodization", "bloch", "custom_media_conductivity"),
    *("custom_media_coords", "dft_precision_narrow", "dft_shutoff", "field_dft"),
    *("field_precision_fp16", "field_snapshot", "field_time", "flux", "gaussian_pulse"),
    *("graded_grid", "interval_space", "lorentz_media", "lossy_media", "magnetic_dipole"),
    *("mode_port", "mode_source", "multi_pole_media", "oblique_plane_wave", "pec", "pec_media"),
    *("periodic", "plane_wave", "pml", "point_dipole", "structures", "subpixel", "symmetry"),
    *("tfsf_box", "uniform_grid"),
)
FEATURES = PINNED_FEATURES
PROBE_PATIENCE_S = 25


def version() -> str:
    return importlib.metadata.version("yeeflow")


@functools.cache
def devices() -> list[dict[str, Any]]:
    """Probed in a child, since a broken driver can take its process down. Empty if that happens."""
    command = [sys.executable, "-P", "-m", "yeeflow.solver.probe"]
    try:
        child = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=child_environment(),
            timeout=PROBE_PATIENCE_S,
        )
        return list(json.loads(child.stdout)["devices"])
    except (subprocess.TimeoutExpired, ValueError):
        return []


def gpu_platform() -> str | None:
    """The back end that the device `gpu` stands for."""
    return next((str(device["selector"]) for device in devices() if device["real_gpu"]), None)
