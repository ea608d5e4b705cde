"""Cuts of a spec's permittivity as the solver sees it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize, to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from yeeflow.photonics.layout import Layout
from yeeflow.photonics.plots.canvas import BLUE, RED, Drawing, new_figure
from yeeflow.photonics.plots.cuts import Cut, Span, edges_of
from yeeflow.photonics.plots.marks import marks_of
from yeeflow.photonics.plots.overlay import draw_marks
from yeeflow.photonics.plots.scene_cuts import cuts_of
from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.grid import AXES, Grid

DEFAULT_WAVELENGTH_UM = 1.55
_DIELECTRICS = ListedColormap(colormaps["Blues"](np.linspace(0.02, 0.8, 256)))
_METAL, _PEC = "#c9a227", "#404040"
Sampled = tuple[list[Floats], Complexes]


def draw_scene(
    layout: Layout,
    axis: str | None = None,
    position_um: float | None = None,
    window_um: Mapping[Any, Span] | None = None,
    wavelength_um: float | None = None,
) -> Drawing:
    sim = layout.simulation
    grid, marks = Grid.of(sim), marks_of(layout)
    freq_hz = C0 / (wavelength_um * UM) if wavelength_um else _middle_hz(layout)
    cuts = cuts_of(layout, grid, marks, axis, position_um, window_um or {})
    # The component across the cut lies on its nodes, and along every interface in 1D and 2D.
    components = [max(set(range(3)) - set(cut.shown)) for cut in cuts]
    sampled = [
        cut.permittivity(sim, grid, c, freq_hz) for cut, c in zip(cuts, components, strict=True)
    ]
    real = np.concatenate([values.real.ravel() for _, values in sampled])
    clear = real[np.isfinite(real) & (real > 0)]
    scale = Normalize(min(clear.min(initial=1), 1), max(clear.max(initial=1), 1.5))

    figure, panels = _panels(cuts)
    legend: dict[str, Artist] = {}
    for axes, cut, component, each in zip(panels, cuts, components, sampled, strict=True):
        legend |= _draw_plane(axes, cut, each, scale) if cut.shown[1:] else _draw_line(axes, each)
        cut.outline(axes, sim, "black")
        legend |= draw_marks(axes, cut, grid, marks)
        cut.frame(axes)
        if cuts[1:]:
            axes.locator_params(axis="x", nbins=2 if cut.aspect > 1.5 else 6)
        heading = filter(None, [cut.place(grid.shape), f"as E{AXES[component]} sees it"])
        axes.set_title((",\n" if cut.aspect > 1.5 else ", ").join(heading))
    if cuts[0].shown[1:]:
        figure.colorbar(
            ScalarMappable(scale, _DIELECTRICS),
            ax=panels,
            label="Re ε",
            aspect=25,
            shrink=0.5 if figure.get_figheight() > 7.5 else 1,
        )
    cells = " × ".join(str(each.n) for each in grid.axes)
    title = f"Permittivity at {C0 / freq_hz / UM:.4g} µm, on {cells} cells"
    figure.suptitle(title)
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=5)
    places = "; ".join(filter(None, (cut.place(grid.shape) for cut in cuts)))
    words = [
        f"{title}{f', cut at {places}' * bool(places)}.",
        max((cut.remarks(sim) for cut in cuts), key=len),
    ]
    faces = [f"{each.name} {each.boundary}" for each in grid.axes if each.n > 1]
    if faces:
        words.append(f"Boundaries: {', '.join(faces)}.")
    if places:
        words.append("Faint marks lie off the cut.")
    return Drawing(figure, " ".join(filter(None, words)))


def _middle_hz(layout: Layout) -> float:
    freqs_hz = layout.freqs_hz or [s.source_time.freq0_hz for s in layout.simulation.sources[:1]]
    return freqs_hz[len(freqs_hz) // 2] if freqs_hz else C0 / (DEFAULT_WAVELENGTH_UM * UM)


def _panels(cuts: list[Cut]) -> tuple[Figure, list[Axes]]:
    if len(cuts) == 1:
        width, height = cuts[0].size_in(7.5, 5.5)
        figure = new_figure(max(width + 1.8, 6), height + 1.6)
        return figure, [figure.subplots()]
    if cuts[0].aspect < 0.5:  # a long device: one cut above another
        heights = [cut.size_in(7.5, 2.6)[1] for cut in cuts]
        figure = new_figure(9.3, sum(heights) + 3)
        return figure, list(figure.subplots(3, height_ratios=heights))
    height = min(4, 9 / sum(1 / cut.aspect for cut in cuts))
    widths = [height / cut.aspect for cut in cuts]
    figure = new_figure(max(sum(widths) + 3.2, 8), height + 1.7)
    return figure, list(figure.subplots(1, 3, width_ratios=widths))


def _draw_plane(axes: Axes, cut: Cut, sampled: Sampled, scale: Normalize) -> dict[str, Artist]:
    places, real = sampled[0], sampled[1].real.T
    pixels = _DIELECTRICS(scale(np.nan_to_num(real, posinf=0)), bytes=True)
    legend: dict[str, Artist] = {}
    for name, where, colour in (
        ("metal (Re ε < 0)", real < 0, _METAL),
        ("PEC", ~np.isfinite(real), _PEC),
    ):
        if where.any():
            pixels[where], legend[name] = np.multiply(to_rgba(colour), 255), Patch(color=colour)
    x, y = (edges_of(each, cut.limits_um(a)) for each, a in zip(places, cut.shown, strict=True))
    axes.pcolorfast(x, y, pixels)
    return legend


def _draw_line(axes: Axes, sampled: Sampled) -> dict[str, Artist]:
    (places,), values = sampled
    conducting, legend = ~np.isfinite(values), dict[str, Artist]()
    values = np.where(conducting, complex(np.nan, np.nan), values)
    for name, part, colour in (("Re ε", values.real, BLUE), ("Im ε", values.imag, RED)):
        if np.nan_to_num(part).any():
            (legend[name],) = axes.step(places, part, where="mid", color=colour, lw=1.5)
    if conducting.any():
        page = axes.get_xaxis_transform()
        legend["PEC"] = axes.fill_between(
            places, 0, 1, conducting.tolist(), color=_PEC, transform=page
        )
    axes.set_ylabel("permittivity")
    axes.margins(y=0.15)
    return legend
