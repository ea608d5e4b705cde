"""A plane or a line through a Simulation: its permittivity, and the outlines of its structures."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes

from yeeflow.raster.rasterise import rasterise, structure_at
from yeeflow.schemas.arrays import Complexes, Floats, Ints
from yeeflow.schemas.grid import AXES, Grid, yee_offset
from yeeflow.schemas.wire import Simulation

OUTLINE_SAMPLES = 600
OUTLINE_BUDGET = 2e9  # samples times structures
MAX_OUTLINES = 100
ASPECTS = (1 / 8, 3)  # a flatter or taller cut is stretched, or it would be a sliver
Span = tuple[float, float]


@dataclass(frozen=True)
class Cut:
    """In the Simulation's coordinates. An axis that is not `shown` has a span of no width.

    Spans may reach below 0, into the image that a mirror makes.
    """

    shown: tuple[int, ...]
    spans_um: tuple[Span, ...]
    origin_um: tuple[float, float, float]

    def limits_um(self, axis: int) -> Span:
        """In the user's coordinates."""
        low, high = self.spans_um[axis]
        return low + self.origin_um[axis], high + self.origin_um[axis]

    def place(self, cells: tuple[int, ...]) -> str:
        hidden = [a for a in range(3) if a not in self.shown and cells[a] > 1]
        return ", ".join(f"{AXES[a]} = {round(self.limits_um(a)[0], 9) + 0:.4g} µm" for a in hidden)

    def remarks(self, sim: Simulation | None) -> str:
        mirrored = any(low < 0 for low, _ in self.spans_um)
        remarks = {
            "Thin lines are the shapes as they were drawn.": sim and sim.structures,
            "A long cut is not to scale.": self.aspect in ASPECTS,
            "What lies behind a mirror is its image.": mirrored,
        }
        return " ".join(words for words, applies in remarks.items() if applies)

    def frame(self, axes: Axes) -> None:
        axes.set(xlim=self.limits_um(self.shown[0]), xlabel=f"{AXES[self.shown[0]]} (µm)")
        if self.shown[1:]:
            axes.set(ylim=self.limits_um(self.shown[1]), ylabel=f"{AXES[self.shown[1]]} (µm)")
            axes.set_box_aspect(self.aspect)

    @property
    def aspect(self) -> float:
        """Height over width on the page."""
        if not self.shown[1:]:
            return 0.45
        width, height = (np.ptp(self.spans_um[a]) for a in self.shown)
        return float(np.clip(height / width, *ASPECTS))

    def size_in(self, widest: float, tallest: float) -> tuple[float, float]:
        width = min(widest, tallest / self.aspect)
        return width, width * self.aspect

    def structures(self, sim: Simulation, samples: int) -> tuple[list[Floats], Ints]:
        """Even places along the shown axes in the user's coordinates, and what lies at each."""
        places = [
            np.linspace(*span, 2 * samples + 1)[1::2] if a in self.shown else np.array(span[:1])
            for a, span in enumerate(self.spans_um)
        ]
        solved = [
            np.abs(each) if mirror else each
            for each, mirror in zip(places, sim.symmetry, strict=True)
        ]
        index = structure_at(sim, *np.ix_(*solved)).reshape([samples] * len(self.shown))
        return [places[a] + self.origin_um[a] for a in self.shown], index

    def permittivity(
        self, sim: Simulation, grid: Grid, component: int, freq_hz: float
    ) -> tuple[list[Floats], Complexes]:
        """The samples of one E component: their places in the user's coordinates, and values."""
        picks, places = [], []
        for a, (axis, (low, high)) in enumerate(zip(grid.axes, self.spans_um, strict=True)):
            every, index = unfolded(
                axis.positions_um(yee_offset(f"E{AXES[component]}", a)), axis.mirror
            )
            kept = slice(np.abs(every - low).argmin(), np.abs(every - high).argmin() + 1)
            picks.append(index[kept])
            if a in self.shown:
                places.append(every[kept] + self.origin_um[a])
        region = [(int(index.min()), int(index.max()) + 1) for index in picks]
        media = rasterise(sim, grid, region)
        inverse = media.inverse_permittivity(media.mixtures.permittivity_at(freq_hz))[component]
        values = np.divide(1, inverse, out=np.full_like(inverse, np.inf), where=inverse != 0)
        values = values[np.ix_(*(index - index.min() for index in picks))]
        return places, values.reshape([len(each) for each in places])

    def outline(self, axes: Axes, sim: Simulation, colour: str) -> None:
        """Where one medium meets another, as drawn and not as meshed."""
        samples = min(OUTLINE_SAMPLES, int(np.sqrt(OUTLINE_BUDGET / (len(sim.structures) + 1))))
        places, index = self.structures(sim, samples)
        kinds: dict[object, int] = {}
        media = [kinds.setdefault(structure.medium, len(kinds)) for structure in sim.structures]
        draw_outlines(axes, places, np.array([*media, -1])[index], colour)


def draw_outlines(axes: Axes, places: list[Floats], medium: Ints, colour: str) -> None:
    if len(places) == 1:
        for i in np.flatnonzero(np.diff(medium))[:MAX_OUTLINES]:
            axes.axvline(places[0][i : i + 2].mean(), color=colour, lw=0.6, alpha=0.6)
        return
    for kind in np.unique(medium)[1:MAX_OUTLINES]:
        inside = (medium == kind).T.astype(float)
        axes.contour(*places, inside, [0.5], colors=colour, linewidths=0.7)


def unfolded(places_um: Floats, mirror: int) -> tuple[Floats, Ints]:
    """The places with their images in a mirror at 0, if any, and the index that each stands for."""
    images = np.flatnonzero(places_um * abs(mirror) > 0)[::-1]
    every = np.concatenate([-places_um[images], places_um])
    return every, np.concatenate([images, np.arange(len(places_um))])


def edges_of(places: Floats, span: Span) -> Floats:
    """Halfway between samples, and out to the ends of the span."""
    middles = (places[1:] + places[:-1]) / 2
    return np.concatenate([[min(span[0], places[0])], middles, [max(span[1], places[-1])]])
