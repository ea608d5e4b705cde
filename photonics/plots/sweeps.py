"""A sweep: its points with the emulator's band, a map over two names, or a family of spectra."""

import contextlib
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from yeeflow.photonics.plots.canvas import BLUE, COLOURS, RED, Drawing, label, new_figure, with_unit
from yeeflow.photonics.plots.curves import (
    WAVELENGTH,
    Chart,
    Curve,
    draw_curve,
    dress,
    wavelengths_um,
)
from yeeflow.photonics.plots.field_cuts import frequency_index
from yeeflow.photonics.plots.images import draw_image
from yeeflow.photonics.sweeps.emulator import Emulator
from yeeflow.photonics.sweeps.record import Row, Sweep
from yeeflow.photonics.sweeps.samples import Samples, metric_named, number_of
from yeeflow.schemas.issues import YeeflowError

MAX_SPECTRA = 60


def draw_sweep(sweep: Sweep, metric: str | None, wavelength_um: float | None) -> Drawing:
    metric = metric_named(sweep, metric)
    if not (rows := [row for row in sweep.rows if metric in row.readings]):
        raise YeeflowError("result-unreadable", f"No point has {metric}.", "Run the sweep again.")
    names = [name for name in sweep.variables if len({row.at[name] for row in rows}) > 1]
    names, first = names or list(sweep.variables)[:1], rows[0].readings[metric]
    title, freq_hz = f"{metric} at {len(rows)} points", None
    if len(first.values) > 1 and first.freqs_hz and (wavelength_um or len(names) > 1):
        freq_hz = first.freqs_hz[frequency_index(np.array(first.freqs_hz), wavelength_um)]
        title += f", {wavelengths_um([freq_hz])[0]:.5g} µm"
    if len(first.values) > 1 and freq_hz is None:
        figure, words = _draw_spectra(sweep, metric, rows, names[0])
    else:
        figure, words = _draw_numbers(sweep, metric, rows, names, freq_hz)
    figure.suptitle(title)
    if failed := len(sweep.rows) - len(rows):
        words += f" {failed} failed points are left out."
    return Drawing(figure, f"{title}, against {label(', '.join(names), 300)}. {words}")


def _heading(sweep: Sweep, name: str) -> str:
    return with_unit(label(name, 48), sweep.unit_of(name))


def _column(rows: list[Row], name: str) -> list[Any]:
    values = [row.at[name] for row in rows]
    as_text = any(isinstance(value, str | bool) for value in values)
    return [label(value, 20) for value in values] if as_text else values


def _draw_numbers(
    sweep: Sweep, metric: str, rows: list[Row], names: list[str], freq_hz: float | None
) -> tuple[Figure, str]:
    values = [number_of(row.readings[metric], metric, freq_hz) for row in rows]
    fitted = None
    with contextlib.suppress(YeeflowError):  # too few points, or text
        (samples := Samples.of(sweep, metric, freq_hz)).check_enough()
        fitted = (samples, Emulator.fit(samples.cube, samples.y)) if len(names) <= 2 else None
    if fitted and len(names) == 2:
        return _draw_map(*fitted), "Dots are solves, and the rest is the emulator's."
    columns = min(len(names), 3)
    figure = new_figure(4.2 + 2.8 * columns, 1.4 + 2.9 * -(-len(names) // columns))
    for number, name in enumerate(names):
        axes = figure.add_subplot(-(-len(names) // columns), columns, number + 1)
        axes.plot(_column(rows, name), values, "o", color=RED, ms=5, zorder=3, label="solves")
        axes.set(xlabel=_heading(sweep, name), ylabel=_heading(sweep, metric))
        axes.grid(True)
    if not fitted:
        return figure, "Dots are solves."
    _draw_band(axes, *fitted)
    return figure, "Dots are solves. The band is the emulator's 2σ, without the mesh error."


def _draw_band(axes: Axes, samples: Samples, emulator: Emulator) -> None:
    mean, sigma = emulator.predict(np.linspace(0, 1, 400)[:, None])
    x = np.linspace(*samples.ranges[samples.names[0]], 400)
    axes.plot(x, mean, color=BLUE, lw=1.4, label="emulator")
    axes.fill_between(x, mean - 2 * sigma, mean + 2 * sigma, alpha=0.25, lw=0, label="2σ")
    axes.legend()


def _draw_map(samples: Samples, emulator: Emulator) -> Figure:
    steps, sweep = np.linspace(0, 1, 100), samples.sweep
    cube = np.stack(np.meshgrid(steps, steps, indexing="ij"), axis=-1).reshape(-1, 2)
    mean, sigma = (each.reshape(len(steps), -1) for each in emulator.predict(cube))
    places = [np.linspace(*samples.ranges[name], len(steps)) for name in samples.names]
    figure, heading = new_figure(11, 4.4), _heading(sweep, samples.metric)
    left, right = figure.subplots(1, 2)
    for axes, values, colours, name in (
        (left, mean, "viridis", heading),
        (right, 2 * sigma, "Greys", f"2σ of {heading}"),
    ):
        image = draw_image(axes, places, values, {"cmap": colours})
        figure.colorbar(image, label=name)
        axes.set(xlabel=_heading(sweep, samples.names[0]), ylabel=_heading(sweep, samples.names[1]))
        dots = (
            {"c": samples.y, "norm": image.norm, "s": 36} if axes is left else {"c": RED, "s": 18}
        )
        axes.scatter(*samples.x.T, edgecolors="white", clip_on=False, zorder=3, **dots)
    return figure


def _draw_spectra(sweep: Sweep, metric: str, rows: list[Row], name: str) -> tuple[Figure, str]:
    figure, shown = new_figure(8, 4.6), rows[:: -(-len(rows) // MAX_SPECTRA)]
    axes, column = figure.subplots(), _column(shown, name)
    as_text, spectral = (
        isinstance(column[0], str),
        all(r.readings[metric].is_spectrum for r in shown),
    )
    numbers: Any = range(len(column)) if as_text else column
    colours = ScalarMappable(Normalize(min(numbers), max(numbers)), colormaps["viridis"])
    chart, lines = Chart([], WAVELENGTH if spectral else "index", metric, sweep.unit_of(metric)), []
    for row, number in zip(shown, numbers, strict=True):
        reading = row.readings[metric]
        x = (
            wavelengths_um(reading.freqs_hz or [])
            if spectral
            else np.arange(len(reading.values), dtype=float)
        )
        curve = Curve("", x, np.array(reading.values))
        lines.append(
            draw_curve(
                axes,
                chart,
                curve,
                COLOURS[number % len(COLOURS)] if as_text else colours.to_rgba(number),
            )
        )
    if as_text:
        figure.legend(lines, column, loc="outside right upper", title=label(name, 20))
    else:
        figure.colorbar(colours, ax=axes, label=_heading(sweep, name))
    dress(axes, axes, chart.x_label)
    axes.set_ylabel(chart.y_label)
    return figure, f"{len(shown)} curves; wavelength_um picks one value from each."
