"""Curves with their uncertainty bands, and several results over a panel of ratios."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from yeeflow.photonics.plots.canvas import COLOURS, Drawing, label, new_figure, with_unit
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.issues import YeeflowError

WAVELENGTH = "wavelength (µm)"
MAX_CURVES = 8
MARKED_POINTS = 40
DB_FLOOR = 1e-30
Part = Literal["real", "imag", "abs", "phase", "db"]
_DASHES = ("-", "--", ":", "-.")


@dataclass(frozen=True)
class Curve:
    name: str
    x: Floats
    y: Floats
    band: Floats | None = None  # the half-width


@dataclass(frozen=True)
class Chart:
    """Curves that share their axes. In `decibels`, y holds powers, which are drawn in dB."""

    curves: Sequence[Curve]
    x_label: str
    quantity: str
    unit: str | None
    remark: str = ""
    decibels: bool = False

    @property
    def y_label(self) -> str:
        unit = f"dB re 1 {self.unit}" if self.unit not in (None, "1") else "dB"
        return with_unit(self.quantity, unit if self.decibels else self.unit)

    def drawn(self, y: Floats) -> Floats:
        return 10 * np.log10(np.maximum(y, DB_FLOOR)) if self.decibels else y

    def in_decibels(self) -> "Chart":
        if self.unit == "dB":
            return self
        curves = [replace(curve, y=np.abs(curve.y)) for curve in self.curves]
        return replace(self, curves=curves, quantity=f"|{self.quantity}|", decibels=True)


def wavelengths_um(freqs_hz: Sequence[float] | Floats) -> Floats:
    return np.asarray(C0 / UM / np.asarray(freqs_hz, float))


def metric_chart(
    name: str, unit: str | None, remark: str, values: Any, freqs_hz: Any, band: Any = None
) -> Chart:
    """Against wavelength if each value has a frequency, and else in the order of the values."""
    y = np.ravel(values)
    spectral = freqs_hz is not None and len(freqs_hz) == len(y)
    x = wavelengths_um(freqs_hz) if spectral else np.arange(len(y), dtype=float)
    curve = Curve(name, x, y, None if band is None else np.ravel(band))
    return Chart([curve], WAVELENGTH if spectral else "index", name, unit, remark)


def part_of(values: NDArray[Any], part: Part, name: str, unit: str) -> tuple[Floats, str, str]:
    """One real part of a field or an amplitude, with its name and unit."""
    if part == "phase":
        return np.angle(values, deg=True), f"phase of {name}", "deg"
    if part == "db":
        reference = "" if unit == "1" else f" re 1 {unit}"
        return 20 * np.log10(np.maximum(np.abs(values), DB_FLOOR)), f"|{name}|", f"dB{reference}"
    if part == "abs":
        return np.abs(values), f"|{name}|", unit
    if part == "imag":
        return values.imag, f"Im {name}", unit
    return values.real, f"Re {name}" if np.iscomplexobj(values) else name, unit


def draw_charts(charts: Mapping[str, Chart]) -> Drawing:
    """One chart for each result, by name. The first is the reference of the ratios."""
    (title, first), *others = charts.items()
    for name, chart in others:
        if (chart.x_label, chart.y_label) != (first.x_label, first.y_label):
            has, wanted = (f"{c.y_label} against {c.x_label}" for c in (chart, first))
            message = f"{name} gives {has}, but {title} gives {wanted}."
            fix = "Give a monitor or a metric that all the results have."
            raise YeeflowError("invalid-argument", message, fix, path="compare")
    figure = new_figure(8, 5.8 if others else 4.4)
    ratios = [2, 1][: 1 + bool(others)]
    panels = figure.subplots(len(ratios), sharex=True, height_ratios=ratios, squeeze=False)[:, 0]
    shown = [curve.name for curve in first.curves[: len(_DASHES) if others else MAX_CURVES]]
    handles, names, remarks = [], [], [chart.remark for chart in charts.values()]
    if len(set(remarks)) > 1:
        remarks = [f"{name}: {chart.remark}" for name, chart in charts.items() if chart.remark]
    for number, (name, chart) in enumerate(charts.items()):
        for curve in (each for each in chart.curves if each.name in shown):
            place = shown.index(curve.name)
            colour, dashes = (COLOURS[number], _DASHES[place]) if others else (COLOURS[place], "-")
            handles.append(draw_curve(panels[0], chart, curve, colour, dashes))
            own = [name] * bool(others) + [curve.name] * (not others or len(shown) > 1)
            names.append(": ".join(label(each, 28) for each in own))
            if number or (others and curve.band is not None):
                ratio, remark = _ratio(curve, first.curves[place])
                draw_curve(panels[1], replace(chart, decibels=False), ratio, colour, dashes)
                remarks.append(remark)
    if others:
        panels[1].axhline(1, color=COLOURS[0], lw=1)
        _ignore_spikes(panels[1])
        panels[1].set_ylabel(f"ratio to {label(title, 14)}")
    dress(panels[0], panels[-1], first.x_label)
    panels[0].set_ylabel(label(first.y_label, 60))
    figure.legend(handles, names, loc="outside lower center", ncols=3)
    figure.suptitle(label(", ".join(charts), 80))
    named = shown[0] in first.quantity and len(shown) == 1
    listed = "" if named else f": {label(', '.join(shown), 300)}"
    words = [f"{label(first.y_label, 300)} against {first.x_label}{listed}."]
    if others:
        words.append(f"Below, ratios to {title}.")
    if len(shown) < len(first.curves):
        words.append(f"{len(first.curves) - len(shown)} more curves are left out.")
    return Drawing(figure, " ".join([*words, *filter(None, dict.fromkeys(remarks))]))


def draw_curve(axes: Axes, chart: Chart, curve: Curve, colour: Any, dashes: str = "-") -> Any:
    order = np.argsort(curve.x)
    x, y, marker = curve.x[order], curve.y[order], "o" if len(order) <= MARKED_POINTS else ""
    (line,) = axes.plot(x, chart.drawn(y), ls=dashes, marker=marker, ms=3.5, lw=1.4, color=colour)
    if curve.band is None:
        return line
    low, high = chart.drawn(y - curve.band[order]), chart.drawn(y + curve.band[order])
    low = np.maximum(low, high - 40) if chart.decibels else low
    if marker:
        axes.vlines(x, low, high, color=colour, lw=1)
    return line, axes.fill_between(x, low, high, color=colour, alpha=0.25, lw=0)


def dress(top: Axes, bottom: Axes, x_label: str) -> None:
    """Grids and the x axis; above a spectrum, its frequencies."""
    bottom.set_xlabel(x_label)
    for axes in (top, bottom):
        axes.grid(True)
        axes.ticklabel_format(useOffset=False)
    if x_label == WAVELENGTH:
        top.set_xlim(left=max(top.get_xlim()[0], 0.9 * top.dataLim.x0))
        top.secondary_xaxis("top", (_inverse, _inverse)).set_xlabel("frequency (THz)")


def _ignore_spikes(axes: Axes) -> None:
    """Where the reference nears zero, a ratio may leave the panel."""
    ratios = np.concatenate([np.asarray(line.get_ydata(), float) for line in axes.lines])
    low, high = np.nanpercentile(ratios, [15, 85]) if len(ratios) > 20 else axes.get_ylim()
    reach, (bottom, top) = 4 * (max(high, 1) - min(low, 1)), axes.get_ylim()
    if reach > 0:
        axes.set_ylim(
            max(bottom, min(low, 1) - reach, np.nanmin(ratios) - reach / 8),
            min(top, max(high, 1) + reach),
        )


def _inverse(values: Any) -> Any:
    """Micrometres to terahertz, and back."""
    return C0 / UM / 1e12 / np.maximum(values, 1e-30)


def _ratio(curve: Curve, reference: Curve) -> tuple[Curve, str]:
    """Left out where the reference is near zero, or does not reach."""
    order = np.argsort(reference.x)
    x, y = reference.x[order], reference.y[order]
    below = np.interp(curve.x, x, y, left=np.nan, right=np.nan)
    floor = 1e-2 if y.min() < 0 < y.max() else 1e-9
    below[np.abs(below) <= floor * np.abs(y).max()] = np.nan
    band = None if curve.band is None else curve.band / np.abs(below)
    remark = "" if np.isin(curve.x, x).all() else "The reference is interpolated linearly."
    return Curve(curve.name, curve.x, curve.y / below, band), remark
