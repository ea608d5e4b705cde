"""Specs of any size, for the limits and for the growth of the checks below them."""

import math
from typing import Any

Document = dict[str, Any]
PULSE = {"type": "gaussian_pulse", "freq0_hz": 2e14, "fwidth_hz": 3e13}
BALL = {"type": "sphere", "material": 2, "radius": "100 nm"}
DIPOLE = {"type": "dipole", "polarization": "Ez", "center": "[0, 0, 0.5] um"}


def simulation(**keys: Any) -> Document:
    plain = {
        "size_um": [4, 4, 4],
        "grid": {"type": "uniform", "dl_um": 0.05},
        "run": {"n_steps": 1000},
        "sources": dipoles(1),
        "monitors": fluxes(1),
    }
    return plain | keys


def scene(**keys: Any) -> Document:
    return {"band": "1.55 um", "objects": [BALL], "sources": [DIPOLE]} | keys


def spread(count: int, low: float = 1.0, high: float = 3.0) -> list[float]:
    return [low + (high - low) * i / count for i in range(count)]


def circle(count: int) -> list[tuple[float, float]]:
    return [(2 + math.cos(t), 2 + math.sin(t)) for t in spread(count, 0, math.tau)]


def dipoles(count: int) -> list[Document]:
    one = {"type": "point_dipole", "polarization": "Ez", "source_time": PULSE}
    return [one | {"center_um": [x, 2, 2]} for x in spread(count)]


def fluxes(count: int, frequencies: int = 1) -> list[Document]:
    one = {"type": "flux", "axis": "z", "freqs_hz": spread(frequencies, 1.9e14, 2.1e14)}
    return [one | {"name": f"m{i}", "position_um": z} for i, z in enumerate(spread(count))]


def spheres(count: int) -> list[Document]:
    shapes = ({"type": "sphere", "center_um": [x, 1, 1], "radius_um": 0.1} for x in spread(count))
    return [{"geometry": shape, "medium": {"permittivity": 4}} for shape in shapes]


def prism(vertices: int) -> Document:
    shape = {"type": "polyslab", "axis": "z", "slab_bounds_um": [1, 2]}
    return {"geometry": shape | {"vertices_um": circle(vertices)}, "medium": {"permittivity": 4}}


def graded(cells: int) -> Document:
    """Along z, with the other axes flat."""
    return {
        "size_um": [4, 4, 4],
        "grid": {"type": "graded", "dl_um": 4, "coords": {"z": spread(cells, 0, 4)}},
        "boundaries": {"x": "periodic", "y": "periodic"},
    }


def guided(cells: int) -> Document:
    """A mode source whose profile has that many values."""
    source = {"type": "mode_source", "axis": "z", "direction": "+", "position_um": 1.0}
    source |= {"polarization": "Ex", "source_time": PULSE}  # type: ignore[dict-item]
    profile = {"n_eff": 1, "nu": cells // 100, "nv": 100, "profile": spread(cells)}
    return simulation(size_um=[cells // 100 * 0.05, 5, 4], sources=[source | profile])


def polygon(vertices: int) -> Document:
    points = [f"[{x:.9f}, {y:.9f}] um" for x, y in circle(vertices)]
    return {"type": "polygon", "material": 2, "z": "[-1, 0] um", "vertices": points}


def lattice(member: Document, count: int) -> Document:
    """A square one, with that many sites along each side."""
    vectors = ["[250, 0, 0] nm", "[0, 250, 0] nm"]
    return {"type": "lattice", "objects": [member], "vectors": vectors, "counts": [count, count]}


def planes(count: int, **keys: Any) -> list[Document]:
    one = {"type": "flux", "axis": "z"} | keys
    return [one | {"name": f"m{i}", "position": f"{z} um"} for i, z in enumerate(spread(count))]


def band(points: int) -> Document:
    return {"from": "1.5 um", "to": "1.6 um", "points": points}
