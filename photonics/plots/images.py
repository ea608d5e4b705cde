"""A field over a plane, in the colour map that fits its part."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from yeeflow.photonics.plots.curves import Part
from yeeflow.photonics.plots.cuts import edges_of
from yeeflow.schemas.arrays import Floats

DB_RANGE = 50
SHOWN_SHARE = 0.999  # so that a few cells at a corner do not wash the rest out
SHOWN_SHARE_WITH_DIPOLE = 0.97  # its near field is singular


def colour_scale(values: Floats, part: Part, dipole: bool = False) -> tuple[dict[str, Any], str]:
    """The map and its limits, and which ends of its bar the values pass."""
    if part == "phase":
        return {"cmap": "twilight", "vmin": -180, "vmax": 180}, "neither"
    finite = values[np.isfinite(values)]
    if part == "db":
        top = float(finite.max()) if finite.size else 0.0
        return {"cmap": "magma", "vmin": top - DB_RANGE, "vmax": top}, "min"
    peak = float(np.abs(finite).max(initial=0)) or 1.0
    share = SHOWN_SHARE_WITH_DIPOLE if dipole else SHOWN_SHARE
    top = float(np.quantile(np.abs(finite), share)) if finite.size else 0.0
    top = top if 0 < top < (0.2 if dipole else 0.7) * peak else peak
    if part == "abs":
        return {"cmap": "magma", "vmin": 0, "vmax": top}, "max" if top < peak else "neither"
    return {"cmap": "RdBu_r", "vmin": -top, "vmax": top}, "both" if top < peak else "neither"


def outline_colour(part: Part) -> str:
    return {"abs": "white", "db": "white", "phase": "limegreen"}.get(part, "black")


def draw_image(axes: Axes, places: Sequence[Floats], values: Floats, scale: dict[str, Any]) -> Any:
    """`values` runs along the page's x and then its y."""
    x, y = (edges_of(each, (each[0], each[-1])) for each in places)
    return axes.pcolorfast(x, y, values.T, **scale)
