"""Cuts of a spec's permittivity as the solver sees it."""

import math
from collections.abc import Mapping
from dataclasses import replace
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
from yeeflow.photonics.plots.marks import Mark, draw_marks, marks_of
from yeeflow.raster.shapes.build import shape_of
from yeeflow.schemas.arrays import Complexes, Floats
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.grid import AXES, Axis, Grid, sorted_axes
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire import Simulation

MAX_CUT_CELLS = 10_000_000
DEFAULT_WAVELENGTH_UM = 1.55
CANDIDATE_PLANES = 5  # from the marks, and as many from the structures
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
    cuts = _cuts(layout, grid, marks, axis, position_um, window_um or {})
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
    words += [f"Boundaries: {', '.join(faces)}."] * bool(faces)
    words += ["Faint marks lie off the cut."] * bool(places)
    return Drawing(figure, " ".join(filter(None, words)))


def _middle_hz(layout: Layout) -> float:
    freqs_hz = layout.freqs_hz or [s.source_time.freq0_hz for s in layout.simulation.sources[:1]]
    return freqs_hz[len(freqs_hz) // 2] if freqs_hz else C0 / (DEFAULT_WAVELENGTH_UM * UM)


def _cuts(
    layout: Layout,
    grid: Grid,
    marks: list[Mark],
    axis: str | None,
    position_um: float | None,
    window_um: Mapping[Any, Span],
) -> list[Cut]:
    if narrow := [name for name, (low, high) in window_um.items() if not low < high]:
        message = f"window_um.{narrow[0]} is {list(window_um[narrow[0]])}."
        raise YeeflowError("invalid-argument", message, "Give [low, high].", path="window_um")
    spans = tuple(_span(layout, grid, a, window_um.get(AXES[a])) for a in range(3))
    varying = tuple(grid.varying) or (0,)
    if axis is None and position_um is not None:
        raise YeeflowError("invalid-argument", "position_um needs an axis.", "Give axis too.")
    views = [tuple(a for a in varying if AXES[a] != axis) or varying]
    if len(views[0]) == 3:
        views = [sorted_axes(normal) for normal in (2, 1, 0)]
    cuts = []
    for shown in views:
        cells = math.prod(_cells_in(grid.axes[a], spans[a]) for a in shown)
        if cells > MAX_CUT_CELLS:
            message = f"The cut has {cells:,} cells; a plot takes {MAX_CUT_CELLS:,}."
            raise YeeflowError("invalid-argument", message, "Give a window_um.", path="window_um")
        flat = tuple(s if a in shown else (sum(s) / 2,) * 2 for a, s in enumerate(spans))
        cut = Cut(shown, flat, layout.origin_um)
        for normal in set(varying) - set(shown):
            if position_um is None:
                cut = _busiest(layout.simulation, cut, normal, spans[normal], marks)
            else:
                cut = _moved(cut, normal, _span(layout, grid, normal, (position_um,) * 2)[0])
        cuts.append(cut)
    return cuts


def _cells_in(axis: Axis, span: Span) -> int:
    low, high = (math.copysign(axis.snap(abs(end)), end) for end in span)
    return int(high - low)


def _span(layout: Layout, grid: Grid, axis: int, wanted: Span | None) -> Span:
    """The part of a range in the user's coordinates that lies in the domain."""
    origin, length = layout.origin_um[axis], grid.axes[axis].length_um
    start = -length if grid.axes[axis].mirror else 0.0
    if wanted is None:
        return start, length
    low, high = np.clip(np.subtract(wanted, origin), start, length).tolist()
    if not (low < high or (wanted[0] == wanted[1] and abs(low + origin - wanted[0]) < 1e-9)):
        name, domain = AXES[axis], f"{origin + start:.6g} to {origin + length:.6g} µm"
        message = (
            f"{name} = {' to '.join(map(str, dict.fromkeys(wanted)))} µm is not in the domain."
        )
        raise YeeflowError("invalid-argument", message, f"Along {name} it runs from {domain}.")
    return low, high


def _moved(cut: Cut, normal: int, position_um: float) -> Cut:
    spans = [(position_um,) * 2 if a == normal else span for a, span in enumerate(cut.spans_um)]
    return replace(cut, spans_um=tuple(spans))


def _busiest(sim: Simulation, cut: Cut, normal: int, span: Span, marks: list[Mark]) -> Cut:
    """Of the planes through the middles of structures and marks, the one with most interfaces."""
    shapes = [shape_of(structure.geometry) for structure in sim.structures[-20:]]
    extents = [
        *(m.box_um[normal] for m in marks[::-1] if np.ptp(m.box_um[normal]) < 1e9),
        *((s.lo[normal], s.hi[normal]) for s in shapes),
    ]
    middles = [round(float(low + high) / 2, 9) for low, high in extents]
    inside = [place for place in middles if span[0] <= place <= span[1]]
    places = list(dict.fromkeys(inside))
    places = list(dict.fromkeys(places[:CANDIDATE_PLANES] + places[-CANDIDATE_PLANES:]))
    places.insert(0 if sim.symmetry[normal] else len(places), sum(span) / 2)

    def interfaces(option: Cut) -> int:
        index = option.structures(sim, 96)[1]
        return sum(int(np.count_nonzero(np.diff(index, axis=a))) for a in range(index.ndim))

    options = [_moved(cut, normal, place) for place in places]
    return options[0] if len(sim.structures) > 2000 else max(options, key=interfaces)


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
