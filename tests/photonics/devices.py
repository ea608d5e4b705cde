"""Small Layouts with ports, built by hand."""

import numpy as np

from benchmarks.studies import in_process
from tests.physics.scenes import box, spec
from yeeflow.photonics.layout import Layout, Port
from yeeflow.raster.checks import engine_issues
from yeeflow.results.result import Result
from yeeflow.schemas.constants import C0
from yeeflow.schemas.issues import errors_in
from yeeflow.schemas.spec import load_simulation

SILICON, OXIDE = 3.476**2, 1.444**2
FREQS_HZ = tuple(np.linspace(C0 / 1.6e-6, C0 / 1.5e-6, 6).tolist())


def in_oxide(size_um, dl_um, structures, **keys):
    """A size of 0 makes an axis flat."""
    faces = " ".join("pml" if size else "periodic" for size in size_um)
    defaults = {
        "background": {"permittivity": OXIDE},
        "subpixel": True,
        "subpixel_method": "tensor_full",
        "pml_num_layers": 8,
    }
    return spec(size_um, dl_um, faces, [], [], structures, **defaults | keys)


def port(name, x_um, outward, y_um, z_um=0.0, size_um=(1.2, 1.0), **keys):
    return Port(name, 0, x_um, outward, (y_um, z_um), size_um, **keys)


def layout(document, *ports, **keys):
    return Layout(load_simulation(document), ports, **{"freqs_hz": FREQS_HZ} | keys)


def guide(x_um, y_um, width_um=0.4, permittivity=8.0):
    """Of a flat scene, between two x."""
    return box([sum(x_um) / 2, y_um, 0], [x_um[1] - x_um[0], width_um, 9], permittivity)


def solved(sim, cache):
    assert not errors_in(engine_issues(sim))
    return Result(in_process.solved(sim, cache))
