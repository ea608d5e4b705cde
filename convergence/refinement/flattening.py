"""Turns a periodic axis along which nothing varies into one cell, which needs no refining."""

import math

from yeeflow.convergence.refinement.scales import bounds_um
from yeeflow.schemas.canonical import canonical_document
from yeeflow.schemas.grid import AXES, Axis, Grid
from yeeflow.schemas.spec import construct
from yeeflow.schemas.wire import Simulation


def flattened(sim: Simulation) -> Simulation:
    """The same problem with the same cross-section, so also the same watts."""
    axes = Grid.of(sim).axes
    flat = [index for index, axis in enumerate(axes) if _is_invariant(sim, index, axis)]
    kept_flat = any(axis.n == 1 for index, axis in enumerate(axes) if index not in flat)
    if kept_flat or len(flat) == 3 or all(axes[index].n == 1 for index in flat):
        return sim
    thickness_um = math.prod(axes[index].length_um for index in flat) ** (1 / len(flat))
    document = canonical_document(sim)
    coords = {a.name: a.nodes_um[:-1].tolist() for i, a in enumerate(axes) if i not in flat}
    document["grid"] = {"type": "graded", "dl_um": thickness_um, "coords": coords}
    for index in flat:
        document["size_um"][index] = thickness_um
        for monitor in document["monitors"]:
            if monitor["type"] == "field_time":
                monitor["center_um"][index] = 0.0
        for shape in (structure["geometry"] for structure in document["structures"]):
            if shape["type"] == "polyslab":
                shape["slab_bounds_um"] = [-thickness_um, 2 * thickness_um]
                continue
            shape["center_um"][index] = 0.0
            if shape["type"] == "box":
                shape["size_um"][index] = 4 * thickness_um
            else:
                shape["length_um"] = 4 * thickness_um
    return construct(document)


def _is_invariant(sim: Simulation, index: int, axis: Axis) -> bool:
    if not axis.wraps or axis.bloch_k_per_um:
        return False
    for part in sim.structures:
        shape = part.geometry
        low, high = bounds_um(shape)[index]
        upright = shape.type == "box" or (
            shape.type != "sphere"
            and shape.axis == AXES[index]
            and not getattr(shape, "sidewall_angle", 0)
        )
        spans = low <= 1e-9 and high >= axis.length_um - 1e-9
        if not (upright and spans) or part.medium.permittivity_data:
            return False
    return all(s.type == "plane_wave" and s.axis != axis.name for s in sim.sources) and all(
        m.type == "field_time" or (m.type == "flux" and m.axis != axis.name and not m.size_um)
        for m in sim.monitors
    )
