"""How much of each structure shows in a piece, once later ones have covered it."""

from collections.abc import Sequence

import numpy as np

from yeeflow.raster.ragged import runs
from yeeflow.raster.shapes.shape import TOUCH_UM, Boxes, Shape
from yeeflow.schemas.arrays import Bools, Floats, Ints

# Probes reach almost into the corners, where a plane that cuts a piece is sure to catch one.
PROBES = np.array([1e-4, 1 / 3, 2 / 3, 1 - 1e-4])[:, None]
WEIGHTS = np.einsum("i,j,k", *[np.array([1, 2, 2, 1], np.float32)] * 3).ravel()


def visible(
    shapes: Sequence[Shape], structure: Ints, piece: Ints, boxes: Boxes, fraction: Floats
) -> Floats:
    """The visible part of each fraction. Entries come by descending structure.

    Fractions are exact, and probes only tell how two partial ones overlap. So the answer is
    exact for shapes that are apart, abut, nest or fill the piece between them.
    """
    count = piece.max(initial=-1) + 1
    partial = (fraction > 0) & (fraction < 1)
    contested = np.bincount(piece[partial], minlength=count) > 1
    slot = contested.cumsum() - 1
    probed = np.zeros((len(WEIGHTS), contested.sum()), bool)
    disputes = partial & contested[piece]
    covered, shown = np.zeros(count), np.empty(len(piece))
    for index, run in runs(structure):
        here, own = piece[run], fraction[run]
        before = covered[here]
        hidden = np.maximum(own + before - 1, 0)
        if len(which := np.flatnonzero(disputes[run])):
            mine = _probe(shapes[index - 1], boxes.take(which + run.start))
            theirs = probed[:, slot[here[which]]]
            probed[:, slot[here[which]]] = either = mine | theirs
            lesser = np.maximum(np.minimum(WEIGHTS @ mine, WEIGHTS @ theirs), 1)
            shared = np.minimum(own, before)[which] * (WEIGHTS @ (mine & theirs)) / lesser
            hidden[which] = np.maximum(hidden[which], np.where(either.all(axis=0), 0, shared))
        shown[run] = own - hidden
        covered[here] = before + shown[run]
    return shown


def _probe(shape: Shape, boxes: Boxes) -> Bools:
    x, y, z = boxes.lo[:, None] + PROBES * boxes.size[:, None]
    return shape.contains([x[:, None, None], y[:, None], z], -TOUCH_UM).reshape(len(WEIGHTS), -1)
