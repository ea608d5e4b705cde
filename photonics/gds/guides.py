"""Where the guides of a drawing end, and which layer's guide a marker lies on."""

import math
from collections.abc import Iterator
from typing import Any

import gdstk
import numpy as np

from yeeflow.photonics.gds.markers import Marker
from yeeflow.photonics.gds.stack import Region, StackLayer, combine
from yeeflow.schemas.arrays import Floats

Footprints = dict[StackLayer, Region]
TOUCH_UM = 2e-3  # two steps of the usual grid
PROBE_UM = 0.01
WIDEST_GUIDE_UM = 2.0  # of an end that no marker names


def guides_beside(marker: Marker, drawn: Footprints) -> list[StackLayer | None]:
    """The thickest layers just behind and just ahead of a marker.

    Where one is no wider than the marker, slabs and claddings that run on past it do not count.
    """
    wide = marker._replace(width_um=marker.width_um + 4 * PROBE_UM)
    touched, narrow = [], set()
    for side in (-1, 1):
        probe, flanked = (_strip(m, side * TOUCH_UM, side * PROBE_UM) for m in (marker, wide))
        here = [level for level, region in drawn.items() if combine(region, [probe], "and")]
        narrow |= {level for level in here if combine([flanked], drawn[level], "not")}
        touched.append(here)
    return [
        max((each for each in here if each in narrow or not narrow), key=thickness_um, default=None)
        for here in touched
    ]


def ends_on_bounding_box(region: Region) -> Iterator[Marker]:
    """Narrow ends that face outward along an axis."""
    if not region:
        return
    points = np.concatenate(region)
    low, high = points.min(axis=0), points.max(axis=0)
    for polygon in region:
        for end in edges_of(polygon, WIDEST_GUIDE_UM + TOUCH_UM):
            quarter = round(end.angle_deg / 90)
            axis, face = quarter % 2, high if quarter % 4 < 2 else low
            on_face = abs(end.center_um[axis] - face[axis]) < TOUCH_UM
            straight = abs(end.angle_deg - 90 * quarter) < 1e-6
            if on_face and straight and _is_guide_end(end, polygon):
                yield end


def edges_of(polygon: Floats, longest_um: float = math.inf) -> Iterator[Marker]:
    following = np.roll(polygon, -1, axis=0)
    turn = np.sign((polygon[:, 0] * following[:, 1] - polygon[:, 1] * following[:, 0]).sum())
    for start, stop in zip(polygon, following, strict=True):
        dx, dy = (stop - start) * turn
        if 5 * PROBE_UM <= (length := math.hypot(dx, dy)) <= longest_um:
            yield Marker(None, (start + stop) / 2, math.degrees(math.atan2(-dx, dy)), length)


def thickness_um(level: StackLayer) -> float:
    return level.z_um[1] - level.z_um[0]


def _is_guide_end(end: Marker, polygon: Floats) -> bool:
    """A guide is about as wide a little way in. The flat of a curve or of a pillar is not."""
    wide = end._replace(width_um=3 * end.width_um)
    for depth, widest in ((0.25, 1.5), (1.5, 2.5)):  # in widths of the end
        depth_um = depth * end.width_um
        cut = combine([polygon], [_strip(wide, -depth_um, PROBE_UM - depth_um)], "and")
        width_um = sum(gdstk.Polygon(each.tolist()).area() for each in cut) / PROBE_UM
        if not 0.6 < width_um / end.width_um < widest:
            return False
    return True


def _strip(marker: Marker, first_um: float, last_um: float) -> Any:
    x, y = marker.center_um.clip(-1e7, 1e7)
    box = gdstk.rectangle((first_um, -marker.width_um / 2), (last_um, marker.width_um / 2))
    return box.rotate(math.radians(marker.angle_deg)).translate(x, y)
