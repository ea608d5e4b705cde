"""Cuts of a recorded field with the structures' outlines, still or as an animation."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from yeeflow.photonics.plots.canvas import Drawing, label, new_figure, with_unit
from yeeflow.photonics.plots.curves import Chart, Curve, Part, part_of
from yeeflow.photonics.plots.cuts import Cut
from yeeflow.photonics.plots.field_cuts import FieldCut
from yeeflow.photonics.plots.images import colour_scale, draw_image, outline_colour
from yeeflow.photonics.plots.monitors import components_of, unit_in
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.grid import AXES
from yeeflow.schemas.issues import YeeflowError

MAX_FRAMES = 100
PHASE_FRAMES = 24
SCALE_SAMPLES = 20_000  # of each frame, for the colour scale that all frames share
Frame = tuple[str, Callable[[], NDArray[Any]]]


@dataclass(frozen=True)
class FieldView:
    """A part of one component, or the length of E or H, at one frequency or time."""

    data: FieldCut
    components: list[str]
    sample: int
    part: Part

    @classmethod
    def of(cls, data: FieldCut, field: str | None, part: Part | None, sample: int) -> Self:
        components = components_of(data.result, data.name, field or data.strongest(sample))
        part = part or ("abs" if field in ("E", "H") else "real")
        if components[1:] and part not in ("abs", "db"):
            message, fix = f"The vector {field} has no {part} part.", f"Use one of {components}."
            raise YeeflowError("invalid-argument", message, fix, path="field")
        return cls(data, components, sample, part)

    def drawn(self, values: NDArray[Any] | None = None) -> tuple[Floats, str, str]:
        first = self.components[0]
        name = f"({', '.join(self.components)})" if self.components[1:] else first
        name = first[0] if len(self.components) == 3 else name
        values = self.data.read(self.components, self.sample) if values is None else values
        return part_of(values, self.part, name, unit_in(self.data.result, self.data.name, first))

    @property
    def places_um(self) -> list[Floats]:
        """In the user's coordinates."""
        origin_um = self.data.result.origin_um
        return [self.data.places_um(self.components[0], a) + origin_um[a] for a in self.data.shown]

    @property
    def cut(self) -> Cut:
        places = (self.data.places_um(self.components[0], a) for a in range(3))
        spans = tuple((float(each[0]), float(each[-1])) for each in places)
        return Cut(self.data.shown, spans, self.data.result.origin_um)

    def title(self, moment: str | None = None) -> str:
        place = self.cut.place(self.data.result.contents.grid.shape)
        moment = moment or self.data.moment(self.components[0], self.sample)
        return ", ".join(filter(None, (label(self.data.name), moment, place)))

    def chart(self) -> Chart:
        if self.data.shown[1:]:
            fix = "Give axis and position_um to compare a line of the plane, or give a metric."
            raise YeeflowError(
                "invalid-argument", "Planes cannot be compared.", fix, path="compare"
            )
        values, quantity, unit = self.drawn()
        curve = Curve(self.data.name, self.places_um[0], values)
        return Chart(
            [curve], f"{AXES[self.data.shown[0]]} (µm)", quantity, unit, f"{self.title()}."
        )

    def frames(self) -> list[Frame]:
        """Snapshots in turn, or one period of a phasor."""
        data, first = self.data, self.components[0]
        if not data.result.entry(data.name).spectral:
            return [
                (data.moment(first, n), functools.partial(data.read, self.components, n))
                for n in data.spread(MAX_FRAMES)
            ]
        phasor, moment = data.read(self.components, self.sample), data.moment(first, self.sample)
        turns = np.arange(PHASE_FRAMES * (self.part == "real")) / PHASE_FRAMES
        return [
            (
                f"{moment}, ωt = {360 * t:.0f}°",
                functools.partial(np.multiply, phasor, np.exp(-2j * np.pi * t)),
            )
            for t in turns
        ]


def draw_field(view: FieldView, animated: bool) -> Drawing:
    (values, quantity, unit), cut = view.drawn(), view.cut
    frames, sim = view.frames() if animated else [], view.data.result.stored_spec.sim
    thinned = (
        view.drawn(read())[0].ravel()[:: values.size // SCALE_SAMPLES | 1] for _, read in frames
    )
    every = np.concatenate([values.ravel(), *thinned])
    width, height = cut.size_in(7, 5.5)
    figure = new_figure(max(width + 2, 5.5), height + 1.1)
    axes: Axes = figure.subplots()
    if cut.shown[1:]:
        dipole = sim is not None and any(each.type == "point_dipole" for each in sim.sources)
        scale, passed = colour_scale(every, view.part, dipole)
        image = draw_image(axes, view.places_um, values, scale)
        side = "right" if cut.aspect > 0.3 else "bottom"
        figure.set_figheight(height + (1.1 if side == "right" else 1.9))
        bar: dict[str, Any] = {"extend": passed, "location": side, "aspect": 25}
        figure.colorbar(image, label=with_unit(quantity, unit), **bar)
    else:
        axes.plot(view.places_um[0], values, lw=1.4)
        finite = every[np.isfinite(every)]
        axes.update_datalim(
            [(view.places_um[0][0], y) for y in (finite.min(), finite.max())] if finite.size else []
        )
        axes.autoscale_view()
        axes.set_ylabel(with_unit(quantity, unit))
    if sim:
        cut.outline(axes, sim, outline_colour(view.part) if cut.shown[1:] else "black")
    cut.frame(axes)
    axes.set_title(view.title())

    def show(frame: Frame) -> None:
        moved = view.drawn(frame[1]())[0]
        axes.set_title(view.title(frame[0]))
        if cut.shown[1:]:
            axes.images[0].remove()
            draw_image(axes, view.places_um, moved, scale)
        else:
            axes.lines[0].set_ydata(moved)

    words = [f"{with_unit(quantity, unit)} of {view.title()}.", cut.remarks(sim)]
    if frames:
        words.append(f"The animation has {len(frames)} frames.")
    shows = [functools.partial(show, frame) for frame in frames]
    return Drawing(figure, " ".join(filter(None, words)), shows)
