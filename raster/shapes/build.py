"""From the wire format's geometries to shapes."""

import functools
import math

import numpy as np

from yeeflow.raster.shapes.annulus import Annulus
from yeeflow.raster.shapes.box import Cuboid
from yeeflow.raster.shapes.outline import Outline
from yeeflow.raster.shapes.prism import Prism, SlopedPrism
from yeeflow.raster.shapes.shape import Shape
from yeeflow.raster.shapes.sphere import Ball
from yeeflow.schemas.grid import AXES, sorted_axes
from yeeflow.schemas.wire import Box, Cylinder, Polygon, Sphere


def shape_of(geometry: Box | Sphere | Cylinder | Polygon) -> Shape:
    if geometry.type == "polyslab":
        return _polyslab(geometry)
    centre = np.array(geometry.center_um, float)
    if geometry.type == "box":
        half = np.array(geometry.size_um) / 2
        return Cuboid(centre - half, centre + half)
    if geometry.type == "sphere":
        return Ball(centre, geometry.radius_um)
    axis, half_length = AXES.index(geometry.axis), geometry.length_um / 2
    section = Annulus(
        centre[list(sorted_axes(axis))],
        geometry.inner_radius_um,
        geometry.radius_um,
        geometry.angle_start,
        geometry.angle_stop,
    )
    return Prism(section, axis, centre[axis] - half_length, centre[axis] + half_length)


@functools.lru_cache(maxsize=16)  # laying out and solving ports ask for the same few many times
def _polyslab(polygon: Polygon) -> Shape:
    outline, axis = Outline(np.array(polygon.vertices_um, float)), AXES.index(polygon.axis)
    bottom, top = polygon.slab_bounds_um
    if polygon.sidewall_angle == 0:
        return Prism(outline, axis, bottom, top)
    heights = {"bottom": bottom, "middle": (bottom + top) / 2, "top": top}
    slope = math.tan(polygon.sidewall_angle)
    return SlopedPrism(outline, axis, (bottom, top), heights[polygon.reference_plane], slope)
