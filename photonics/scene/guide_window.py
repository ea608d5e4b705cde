"""A port's default window: the core of its guide, and room for the tails of its modes."""

import math

import numpy as np

from yeeflow.photonics.scene.draft import Draft
from yeeflow.photonics.scene.solids import Solid
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.grid import sorted_axes

DECAY_LENGTHS = 7  # of a slab's tail; a channel's is longer
WEAKER_MODES = 1.6  # times the margin, for any mode but TE0


def guide_window(
    draft: Draft,
    core: Solid | None,
    center_um: Floats,
    inside_um: Floats,
    normal: int,
    modes: tuple[str, ...],
) -> Floats:
    """[axis, low or high]. Without a core, as in a slot or a hollow guide, a wavelength each way.

    `inside_um` is a point of the core just behind the port's centre.
    """
    wavelength_um = C0 / UM / draft.palette.band_hz[0]
    window = np.add.outer(center_um, [-wavelength_um, wavelength_um])
    if core is None:
        return window
    ends = _chords(core, inside_um, normal)
    across = [a for a in sorted_axes(normal) if a in draft.axes and np.isfinite(ends[a]).all()]
    contrast = (draft.palette.index(core.medium) ** 2).real - draft.background.permittivity
    decay_per_um = math.tau / wavelength_um * math.sqrt(max(contrast, 0))
    halves = [decay_per_um * float(np.ptp(ends[a])) / 2 for a in across]
    decay_per_um *= math.prod(half / math.hypot(1, half) for half in halves)
    margin_um = (
        min(DECAY_LENGTHS / decay_per_um, 3 * wavelength_um) if decay_per_um else wavelength_um
    )
    margin_um *= 1 if modes == ("TE0",) else WEAKER_MODES
    window[across] = ends[across] + [-margin_um, margin_um]
    return window


def _chords(core: Solid, point_um: Floats, normal: int) -> Floats:
    """The solid's bounds, narrowed to where a line across the guide through the point leaves it."""
    ends = core.bounds.copy()
    if core.outline is not None and normal in core.across:
        along = core.across.index(normal)
        side, start, stop = core.across[1 - along], core.outline, np.roll(core.outline, -1, axis=0)
        cut = (start[:, along] < point_um[normal]) != (stop[:, along] < point_um[normal])
        step = (stop - start)[cut]
        share = (point_um[normal] - start[cut, along]) / step[:, along]
        places = start[cut, 1 - along] + share * step[:, 1 - along]
        middle = point_um[side]
        ends[side, 0] = places[places <= middle].max(initial=ends[side, 0])
        ends[side, 1] = places[places > middle].min(initial=ends[side, 1])
    return ends
