"""Ports, from a file's markers and the guides that they lie on."""

import itertools
import math
from collections.abc import Iterable, Iterator

import numpy as np
from pydantic import BaseModel, ConfigDict

from yeeflow.photonics.gds.cell import FlatCell
from yeeflow.photonics.gds.guides import (
    TOUCH_UM,
    Footprints,
    edges_of,
    ends_on_bounding_box,
    guides_beside,
    thickness_um,
)
from yeeflow.photonics.gds.markers import Marker, label_near, noted_ports, path_pin
from yeeflow.photonics.gds.stack import StackLayer
from yeeflow.schemas.issues import Issue, YeeflowError, issue

MAX_MARKERS = 1000


class DrawnPort(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    center_um: tuple[float, float]
    angle_deg: float  # outward: 0 is +x, and 90 is +y
    width_um: float
    layer: str  # of the stack


def marked_ports(cell: FlatCell, drawn: Footprints) -> tuple[tuple[DrawnPort, ...], list[Issue]]:
    if len(cell.pins) + len(cell.notes) > MAX_MARKERS * 10 or len(cell.pins) > MAX_MARKERS:
        raise YeeflowError("gds-unreadable", f"{cell.name[:80]} has over {MAX_MARKERS} pins.")
    noted = list(noted_ports(cell))
    found, lost = [], []
    for marker in noted or _pins(cell, drawn):
        behind, ahead = guides_beside(marker, drawn)
        if behind and ahead and not (noted or cell.own_pins):
            continue  # two of the cell's parts join here
        if ahead and not behind:
            marker = marker._replace(angle_deg=marker.angle_deg + 180)
        if level := behind or ahead:
            found.append((marker._replace(name=marker.name or label_near(cell, marker)), level))
        else:
            lost.append(marker)
    message = "The port marker at ({:.6g}, {:.6g}) µm lies at the end of no guide of the stack."
    return _named(found), [issue("gds-port-skipped", message.format(*m.center_um)) for m in lost]


def open_ends(drawn: Footprints) -> tuple[DrawnPort, ...]:
    """Narrow ends that face outward on the bounding box, for a file with no markers."""
    for level in sorted(drawn, key=thickness_um, reverse=True):
        if found := [(end, level) for end in ends_on_bounding_box(drawn[level])]:
            return _named(found)
    return ()


def _pins(cell: FlatCell, drawn: Footprints) -> Iterator[Marker]:
    """A polygon pin stands for the edge that it covers and that is most nearly as long as it."""
    edges = None
    for points, width_um in cell.pins:
        if width_um is not None:
            yield path_pin(points, width_um)
            continue
        edges = edges or [e for region in drawn.values() for each in region for e in edges_of(each)]
        low, high = points.min(axis=0) - TOUCH_UM, points.max(axis=0) + TOUCH_UM
        centres = np.reshape([edge.center_um for edge in edges], (-1, 2))
        under = [edges[i] for i in np.flatnonzero(((centres > low) & (centres < high)).all(axis=1))]
        size = np.linalg.norm(points - np.roll(points, 1, axis=0), axis=1).max()
        under = [edge for edge in under if 0.3 * size < edge.width_um < 1.5 * size]
        nowhere = Marker(None, points.mean(axis=0), 0, 0)
        if under or cell.own_pins:
            yield min(under, key=lambda edge: abs(edge.width_um - size), default=nowhere)


def _named(found: Iterable[tuple[Marker, StackLayer]]) -> tuple[DrawnPort, ...]:
    """In order of name. The nameless become o1, o2 and so on, clockwise from the west."""

    def clockwise(pair: tuple[Marker, StackLayer]) -> tuple[int, float]:
        marker, angle = pair[0], math.radians(pair[0].angle_deg)
        along = marker.center_um @ [math.sin(angle), -math.cos(angle)]
        return round((180 - marker.angle_deg) / 90) % 4, float(along)

    places = {(*m.center_um.round(3), round(m.angle_deg) % 360): (m, at) for m, at in found}
    taken = {marker.name for marker, _ in places.values()}
    spare = (name for n in itertools.count(1) if (name := f"o{n}") not in taken)
    ports: dict[str, DrawnPort] = {}
    for marker, level in sorted(places.values(), key=clockwise):
        name = marker.name if marker.name and marker.name not in ports else next(spare)
        x, y = (marker.center_um.round(6) + 0.0).tolist()
        ports[name] = DrawnPort(
            name=name,
            center_um=(x, y),
            angle_deg=round(marker.angle_deg, 6) % 360,
            width_um=round(marker.width_um, 6),
            layer=level.name,
        )
    return tuple(ports[name] for name in sorted(ports, key=lambda name: (len(name), name)))
