"""Keeps the planes that launch waves clear of monitors and structures on a coarse mesh.

In an empty gap such a plane may stand anywhere, so a tight spec need not force a fine first rung.
"""

import math

import numpy as np

from yeeflow.convergence.refinement.scales import launch_planes_um, room_um
from yeeflow.schemas.grid import Axis, Grid
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation


def with_clear_launches(sim: Simulation) -> Simulation:
    sources = list(sim.sources)
    for index, axis in enumerate(Grid.of(sim).axes):
        for i, source in enumerate(sources):
            planes = launch_planes_um(source, index) if axis.n > 1 else []
            clear = [
                _clear_um(axis, plane, room_um(sim, index, plane), f"sources[{i}]")
                for plane in planes
            ]
            if clear == planes:
                continue
            if source.type == "tfsf_box":
                centre, size = list(source.center_um), list(source.size_um)
                centre[index], size[index] = sum(clear) / 2, clear[1] - clear[0]
                update = {"center_um": tuple(centre), "size_um": tuple(size)}
                sources[i] = source.model_copy(update=update)
            else:
                sources[i] = source.model_copy(update={"position_um": clear[0]})
    return sim.model_copy(update={"sources": tuple(sources)})


def _clear_um(axis: Axis, plane_um: float, room: tuple[float, float], path: str) -> float:
    """The plane itself, or the nearest node that is a whole cell from both ends of its room."""
    if not 1e-9 < plane_um < axis.length_um - 1e-9:
        return plane_um
    low, high = np.interp(room, axis.nodes_um, np.arange(axis.n + 1))
    first, last = math.ceil(low - 1e-6) + 1, math.floor(high + 1e-6) - 1
    if first > last:
        message = f"{path} is too close to a monitor or structure along {axis.name}."
        raise YeeflowError("cannot-refine", message, "Leave a few cells between them.", path=path)
    node = axis.nearest_node(plane_um)
    return plane_um if first <= node <= last else axis.node_um(min(max(node, first), last))
