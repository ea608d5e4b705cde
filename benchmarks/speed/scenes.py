"""The speed table's scenes. A seed varies their sizes and places, so that none can be tuned to."""

import numpy as np

from tests.physics import scenes as s
from yeeflow.schemas.constants import C0

SILICON, OXIDE = 12.08, 2.085
SILICON_POLE = {"lorentz": {"resonance_frequency_hz": 6.44e14, "delta_eps": 3.95}}
GOLD = {
    "drude": [{"plasma_frequency_hz": 2.08e15, "linewidth_hz": 1.6e13}],
    "poles": [{"resonance_frequency_hz": 8.6e14, "delta_eps": 4.6, "linewidth_hz": 7.5e13}],
}


def band(count):
    """Frequencies that hold the pulse's centre, where answers are compared."""
    return s.F0 + (np.arange(count) - count // 2) * 6e13 / count


class Draw:
    def __init__(self, seed, scale):
        self.rng, self.scale = np.random.default_rng(seed), scale

    def size(self, dl_um, *cells):
        """Extents near these cell counts, and a node near their middle. 0 is a flat axis."""
        counts = np.round(np.array(cells) * self.rng.uniform(0.94, 1.06, 3)).astype(int)
        return counts * dl_um, counts // 2 * dl_um

    def spec(self, size, dl_um, faces, steps, sources, monitors, structures=(), **keys):
        run = {"n_steps": round(steps * self.scale), "shutoff": 0.0}
        spec = s.spec(size, dl_um, faces, sources, monitors, structures, run, **keys)
        return {"subpixel": True} | spec


def strip(draw, cells=(250, 100, 80), dl=0.025, steps=3000, freqs=50, core=(SILICON, {})):
    size, (_, y, z) = draw.size(dl, *cells)
    guide = s.box([0, y, z], [999, 0.5, 0.225], core[0], **core[1])
    source = s.dipole([20 * dl, y + dl / 2, z], "Ey")
    planes = [
        s.flux(n, x, "x", band(freqs)) for n, x in [("in", 40 * dl), ("out", size[0] - 20 * dl)]
    ]
    return draw.spec(
        size,
        dl,
        "pml pml pml",
        steps,
        [source],
        planes,
        [guide],
        background={"permittivity": OXIDE},
    )


def long_strip(draw):
    return strip(draw, (450, 53, 45), 0.05, 3400, 10)


def flux_200(draw):
    return strip(draw, (130, 110, 90), steps=2400, freqs=200)


def lorentz_strip(draw):
    return strip(draw, (190, 85, 70), steps=2600, freqs=20, core=(7.74, SILICON_POLE))


def cube(draw):
    """Eight million cells, for the rate of plain stepping and the time of set-up."""
    size, middle = draw.size(0.05, 200, 200, 200)
    structures = [s.box(middle, [999, 0.5, 0.25], 4.0), s.sphere(middle + 1.3, 1.0, OXIDE)]
    source, up = (
        s.dipole(middle + np.array([0, 0.025, 0]), "Ey"),
        s.flux("up", middle[2] + 0.5, "z", band(1)),
    )
    return draw.spec(size, 0.05, "pml pml pml", 700, [source], [up], structures)


def mirrors(draw):
    size, _ = draw.size(0.025, 300, 70, 60)
    guide, source = s.box([0, 0, 0], [999, 0.5, 0.225], SILICON), s.dipole([0.5, 0.0125, 0], "Ey")
    planes = [s.flux(n, x, "x", band(20)) for n, x in [("in", 1.0), ("out", size[0] - 0.5)]]
    return draw.spec(
        size, 0.025, "pml pml pml", 3200, [source], planes, [guide], symmetry=[0, -1, 1]
    )


def graded(draw):
    """Meep has no graded mesh: it gets as many even cells, and the same time step.

    The dipole's cell then differs, so only ratios of fluxes can be compared.
    """
    spec = strip(draw, (200, 90, 74), steps=3000, freqs=20)
    coords = {}
    for name, length in zip("yz", spec["size_um"][1:], strict=True):
        even = np.arange(round(length / 0.025)) * 0.025
        middle = len(even) // 2 * 0.025
        near = (even - middle).clip(-0.6, 0.6)
        coords[name] = (
            (even - 0.02 * np.sin(np.pi * near / 0.6) * np.cos(np.pi * near / 1.2) ** 2)
            .round(9)
            .tolist()
        )
    return spec | {"grid": {"type": "graded", "dl_um": 0.025, "coords": coords}}


def volume_dft(draw):
    size, middle = draw.size(0.04, 130, 120, 110)
    region = s.phasor(
        "volume", middle + 0.01, "Ex", "Ey", "Ez", size_um=[3.2] * 3, freqs_hz=band(5)
    )
    monitors = [region, s.flux("up", size[2] - 0.6, "z", band(5))]
    source = s.dipole(middle + np.array([0.02, 0, 0]), "Ex")
    return draw.spec(
        size, 0.04, "pml pml pml", 1900, [source], monitors, [s.box(middle, [1.6, 1.2, 0.4], 4.0)]
    )


def tfsf_sphere(draw):
    size, middle = draw.size(0.02, 110, 110, 110)
    faces = s.flux_box(middle - 0.7, middle + 0.7, band(20))
    ball = s.sphere(middle.tolist(), draw.rng.uniform(0.38, 0.42), 4.0)
    box = s.tfsf(middle.tolist(), [1.12] * 3)
    return draw.spec(
        size, 0.02, "pml pml pml", 2400, [box], faces, [ball], subpixel_method="tensor_full"
    )


def metasurface(draw, dl=0.0125, steps=5000, faces="periodic periodic pml", source=None, **keys):
    size, (x, y, z) = draw.size(dl, 58, 58, 290)
    pillar = {
        "type": "cylinder",
        "axis": "z",
        "center_um": [x, y, z + 0.25],
        "radius_um": 0.16,
        "length_um": 0.5,
    }
    structures = [s.slab(z + 0.5, 99, OXIDE), {"geometry": pillar, "medium": {"permittivity": 6.0}}]
    monitors = [s.flux("T", size[2] - 0.4, freqs_hz=band(30))]
    return draw.spec(
        size,
        dl,
        faces,
        steps,
        [source or s.plane_wave(0.6)],
        monitors,
        structures,
        pml_num_layers=20,
        **keys,
    )


def bloch(draw):
    source = s.plane_wave(0.6, "Ey", s.pulse(fwidth_hz=2e13), angle_theta=0.3, angle_phi=0.0)
    k = 2e-6 * np.pi * s.F0 / C0 * np.sin(0.3)
    return metasurface(draw, 0.0125, 4000, "bloch bloch pml", source, bloch_k_per_um=[k, 0, 0])


def dipole_sheet(draw):
    """A Gaussian beam from 10,000 dipoles, onto a flat stack with a gold film."""
    size, (x, y, _) = draw.size(0.02, 170, 170, 56)
    offsets = 0.02 * np.arange(-50, 50) + 0.01
    sources = [
        s.dipole([x + u, y + v - 0.01, 0.3], "Ex", amplitude=float(np.exp(-(u * u + v * v) / 0.3)))
        for u in offsets
        for v in offsets
    ]
    monitors = [s.flux("back", 0.26, freqs_hz=band(10))]
    spec = draw.spec(
        size, 0.02, "pml pml pml", 2000, sources, monitors, [s.slab(0.59, 0.67, 6.0, **GOLD)]
    )
    return spec | {"subpixel": False}


def mode_2d(draw):
    size, (_, y, _) = draw.size(0.02, 1500, 700, 0)
    n_eff, profile = s.guide_mode(s.F0, np.arange(round(size[1] / 0.02)) * 0.02 - y)
    source = s.plane_wave(1.0, "Ez", axis="x") | {"type": "mode_source", "n_eff": n_eff}
    source |= {"nu": len(profile), "nv": 1, "profile": profile}
    planes = [s.flux(n, x, "x", band(50)) for n, x in [("in", 2.0), ("out", size[0] - 1)]]
    return draw.spec(
        size,
        0.02,
        "pml pml periodic",
        15000,
        [source],
        planes,
        [s.box([0, y, 0], [999, 0.3, 9], 6.25)],
    )


def polygons(draw):
    size, middle = draw.size(0.025, 1150, 760, 0)
    corners = np.pi / 3 * np.arange(6)
    structures = []
    for i, j in np.ndindex(40, 25):
        centre = middle[:2] + 0.6 * np.array([i - 19.5, j - 12])
        turned = corners + draw.rng.uniform(0, 1)
        vertices = centre + 0.17 * np.column_stack([np.cos(turned), np.sin(turned)])
        shape = {
            "type": "polyslab",
            "axis": "z",
            "vertices_um": vertices.tolist(),
            "slab_bounds_um": [-9, 9],
        }
        structures.append({"geometry": shape, "medium": {"permittivity": 2.25}})
    planes = [s.flux("out", size[0] - 0.5, "x", band(20))]
    return draw.spec(
        size, 0.025, "pml pml periodic", 5000, [s.dipole(middle, "Ez")], planes, structures
    )


def stack_1d(draw, cells=40_000, layers=200, steps=800_000):
    size, (_, _, z) = draw.size(0.005, 0, 0, cells)
    starts = z + np.cumsum(draw.rng.uniform(0.2, 0.4, layers))
    structures = [s.slab(start, start + 0.1, 1.2) for start in starts]
    monitors = [s.flux("T", size[2] - 0.2, freqs_hz=band(50))]
    return draw.spec(
        size, 0.005, "periodic periodic pml", steps, [s.plane_wave(0.3)], monitors, structures
    )


def small_1d(draw):
    return stack_1d(draw, 800, 3, 8000)


def small_2d(draw):
    size, middle = draw.size(0.04, 150, 130, 0)
    source, block = (
        s.dipole(middle + np.array([0.02, 0.02, 0]), "Hz"),
        s.box(middle, [1.2, 0.8, 9], 4.0),
    )
    return draw.spec(
        size,
        0.04,
        "pml pml periodic",
        3000,
        [source],
        [s.flux("up", size[1] - 0.6, "y", band(20))],
        [block],
    )


TABLE = {
    scene.__name__: scene
    for scene in (
        *(
            strip,
            cube,
            long_strip,
            flux_200,
            lorentz_strip,
            mirrors,
            graded,
            volume_dft,
            tfsf_sphere,
        ),
        *(metasurface, bloch, dipole_sheet, mode_2d, polygons, stack_1d, small_1d, small_2d),
    )
}
