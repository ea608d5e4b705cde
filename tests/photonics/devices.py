"""Small Layouts with ports, built by hand, and their S-matrices solved in this process."""

import numpy as np

from tests.physics.scenes import box, run, spec
from yeeflow.photonics.layout import Layout, Port
from yeeflow.photonics.ports.network import Network
from yeeflow.results.result import Result
from yeeflow.results.write import write_result
from yeeflow.schemas.canonical import digest, execution_text
from yeeflow.schemas.constants import C0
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
    folder = cache / digest(sim)[:16]
    if not folder.exists():
        write_result(folder, execution_text(sim), run(sim))
    return Result(folder)


def s_matrix(laid_out, cache, ports=None):
    network = Network.of(laid_out, ports)
    results = [solved(network.simulation(drive), cache) for drive in network.drives]
    return network, network.matrix(results)
