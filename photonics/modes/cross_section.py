"""One plane of a spec as a Simulation of its own, one thin cell long."""

from typing import Any

from yeeflow.photonics.layout import Layout
from yeeflow.photonics.modes.query import ModeQuery
from yeeflow.schemas.canonical import canonical_document
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.grid import AXES, Grid, sorted_axes
from yeeflow.schemas.spec import construct
from yeeflow.schemas.wire import Simulation

THIN_UM = 1e-3
COURANT = 0.05  # so that every medium is stable in its one step


def cross_section(layout: Layout, query: ModeQuery) -> Simulation:
    """Its only source is a dipole, whose frequency is the query's."""
    query, sim = query.settled(layout), layout.simulation
    assert query.axis and query.position_um is not None and query.wavelength_um
    axes, normal = Grid.of(sim).axes, AXES.index(query.axis)
    document, coords, shift_um, middle_um = canonical_document(sim), {}, [0.0] * 3, [0.0] * 3
    for a, axis in enumerate(axes):
        if a != normal and axis.n > 1:
            coords[axis.name] = axis.nodes_um[:-1].tolist()
            middle_um[a] = axis.node_um(sum(axis.interior) // 2)
            continue
        kept_um = query.position_um - layout.origin_um[a] if axis.n > 1 else axis.length_um / 2
        shift_um[a], document["size_um"][a] = THIN_UM / 2 - kept_um, THIN_UM
        if a == normal:
            document["boundaries"][axis.name] = "periodic"
            for key in {"symmetry", "bloch_k_per_um"} & document.keys():
                document[key][a] = 0
    for structure in document["structures"]:
        _move(structure, shift_um)
    freq_hz = C0 / (query.wavelength_um * UM)
    pulse = {"type": "gaussian_pulse", "freq0_hz": freq_hz, "fwidth_hz": freq_hz / 100}
    in_plane = f"E{AXES[sorted_axes(normal)[1]]}"  # as a mode's E is, which a study must know
    dipole = {"type": "point_dipole", "center_um": middle_um, "polarization": in_plane}
    mesh = {"type": "graded", "coords": coords} if coords else {"type": "uniform"}
    return construct(
        document
        | {
            "grid": mesh | {"dl_um": THIN_UM},
            "run": {"n_steps": 1, "courant": COURANT, "shutoff": 0.0},
            "sources": [dipole | {"source_time": pulse}],
            "monitors": [],
        }
    )


def _move(structure: dict[str, Any], shift_um: list[float]) -> None:
    shape, data = structure["geometry"], structure["medium"].get("permittivity_data") or {}
    if shape["type"] == "polyslab":
        along = AXES.index(shape["axis"])
        du, dv = (shift_um[a] for a in sorted_axes(along))
        shape["slab_bounds_um"] = [end + shift_um[along] for end in shape["slab_bounds_um"]]
        shape["vertices_um"] = [[u + du, v + dv] for u, v in shape["vertices_um"]]
    else:
        shape["center_um"] = [x + by for x, by in zip(shape["center_um"], shift_um, strict=True)]
    for coords, by in zip(data.get("coords_um") or (), shift_um, strict=False):
        coords[:] = [x + by for x in coords]
