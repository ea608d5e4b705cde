"""A GDS or OASIS cell with its layer stack, as solids and port sites."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from yeeflow.photonics.gds import StackLayer, read_layout
from yeeflow.photonics.scene.objects import Gds
from yeeflow.photonics.scene.palette import Palette
from yeeflow.photonics.scene.problems import placed_at, refused
from yeeflow.photonics.scene.region import ENDLESS
from yeeflow.photonics.scene.solids import Site, Solid


def parts_of_drawing(gds: Gds, palette: Palette, path: str, name: str) -> Iterator[Solid | Site]:
    layers = {layer.name or f"layer{i}": layer for i, layer in enumerate(gds.layers)}
    if len(layers) < len(gds.layers):
        raise refused("scene-invalid", f"{path}.layers", "uses a name twice", "Rename one.")
    stack = []
    for i, (label, layer) in enumerate(layers.items()):
        low, high = layer.z or (-0.5, 0.5)
        depths = [etch.depth for etch in layer.etches]
        if math.isinf(high - low) or ((depths or layer.sidewall) and not layer.z):
            fix = "Give it a finite z; only a plain layer of a 2D Scene needs none."
            raise refused("scene-invalid", f"{path}.layers[{i}]", "has no bottom and top", fix)
        if max(depths, default=0) > high - low + 1e-9:
            problem = "is etched deeper than it is thick"
            raise refused("scene-invalid", f"{path}.layers[{i}]", problem, "Lessen the depth.")
        written = {
            "name": label,
            "layer": layer.layer,
            "z_um": (low, high),
            "sidewall_deg": math.degrees(layer.sidewall),
            "minus": layer.minus,
            "etches": [{"layer": etch.layer, "depth_um": etch.depth} for etch in layer.etches],
        }
        stack.append(StackLayer.model_validate(written))
    with placed_at(path):
        drawing = read_layout(gds.file, gds.cell, tuple(stack), path_in_spec=path)
    palette.issues += [found.model_copy(update={"path": path}) for found in drawing.issues]
    for i, (label, layer) in enumerate(layers.items()):
        place = f"{path}.layers[{i}]"
        medium = palette.medium(layer.material, f"{place}.material")
        for polygon in drawing.shapes[label]:
            bounds = np.array([ENDLESS, ENDLESS, polygon.slab_bounds_um if layer.z else ENDLESS])
            prism = Solid("prism", bounds, medium, layer.name or name, place)
            recess_um = abs(math.tan(layer.sidewall)) * float(np.ptp(layer.z or [0])) / 2
            prism = replace(prism, sidewall_rad=polygon.sidewall_angle, recess_um=recess_um)
            yield prism.with_outline(np.array(polygon.vertices_um))
    for port in drawing.ports:
        x, y = port.center_um
        z = sum(layers.get(port.layer, gds.layers[0]).z or (0, 0)) / 2
        yield Site(f"{name}.{port.name}", (x, y, z), math.radians(port.angle_deg), gds.modes)
