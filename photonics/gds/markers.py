"""Where a file says that its ports are: in gdsfactory's notes, or as pins."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from yeeflow.photonics.gds.cell import FlatCell
from yeeflow.schemas.arrays import Floats

_NUMBER = r"-?\d+(?:\.\d+)?(?:e-?\d{1,2})?"
_NOTE = re.compile(r"META\('kfactory:(ports|cross_section):([^':]+):?(\w*)'\)=(.*)", re.DOTALL)
_INFO = re.compile(r"'info'=>\{[^{}]*\}")
# KLayout writes a turn as r90, and a mirror by the angle of its line, as m45.
_PLACEMENT = rf"\[?'?(?:\w+:)?([rm])({_NUMBER}) (?:\*{_NUMBER} )?({_NUMBER}),({_NUMBER})"


class Marker(NamedTuple):
    name: str | None
    center_um: Floats
    angle_deg: float  # outward
    width_um: float


def noted_ports(cell: FlatCell) -> Iterator[Marker]:
    """Since version 8, gdsfactory writes each port as one dictionary, or as one note a key."""
    notes: dict[tuple[str, str], str] = {}
    for note in cell.notes:
        if found := _NOTE.search(note):
            kind, which, key, value = found.groups()
            text = f"'{key}'=>{value}" if key else _INFO.sub("", value)
            notes[kind, which] = notes.get((kind, which), "") + text
    for (kind, _), text in notes.items():
        if kind != "ports" or _word(text, "port_type") not in (None, "optical"):
            continue
        section = notes.get(("cross_section", _word(text, "cross_section") or ""), "")
        width = re.search(r"'width'=>#?[lu]?(\d{1,9})", text + section)
        place = re.search(rf"'(dcplx_)?trans'=>{_PLACEMENT}", text)
        if width and place:
            in_um, turn, angle, x, y = place.groups()
            center = np.array([float(x), float(y)]) * (1 if in_um else cell.grid_um)
            angle_deg = float(angle) * (2 if turn == "m" else 1)
            yield Marker(_word(text, "name"), center, angle_deg, int(width[1]) * cell.grid_um)


def path_pin(spine: Floats, width_um: float) -> Marker:
    """SiEPIC's pin is a short path that points outward, centred on the port."""
    dx, dy = spine[-1] - spine[0]
    return Marker(None, (spine[0] + spine[-1]) / 2, math.degrees(math.atan2(dy, dx)), width_um)


def label_near(cell: FlatCell, marker: Marker) -> str | None:
    """The nearest text, if it lies within the port's width."""
    texts = [(math.dist(place, marker.center_um), text) for text, place in cell.labels if text]
    distance, text = min(texts, default=(math.inf, None))
    return text if distance <= marker.width_um else None


def _word(text: str, key: str) -> str | None:
    found = re.search(rf"'{key}'=>'([^']*)'", text)
    return found[1] if found else None
