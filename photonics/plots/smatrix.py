"""An S-matrix: a panel for each driven port, or a map of the whole matrix if it is large."""

import numpy as np

from yeeflow.photonics.plots.canvas import COLOURS, Drawing, label, new_figure, with_unit
from yeeflow.photonics.plots.curves import (
    MAX_CURVES,
    WAVELENGTH,
    Chart,
    Curve,
    Part,
    draw_curve,
    dress,
    part_of,
    wavelengths_um,
)
from yeeflow.photonics.plots.field_cuts import frequency_index
from yeeflow.photonics.plots.images import colour_scale
from yeeflow.photonics.touchstone.network import Network

MAX_PANELS = 6
MAX_NAMED_PORTS = 32
OPTICAL_HZ = 1e12  # below it, a network is drawn against frequency
DB_DEPTH = 80
CONVENTION = "Phases are in the exp(-iωt) convention."


def smatrix_chart(network: Network, part: Part | None, driven: int | None = None) -> Chart:
    """The entries of one driven port, by default the first; unknown ones are left out."""
    known = np.asarray(~np.isnan(network.s).all(axis=0))
    driven = int(known.any(axis=0).argmax()) if driven is None else driven
    optical = network.freqs_hz[0] >= OPTICAL_HZ
    x = wavelengths_um(network.freqs_hz) if optical else network.freqs_hz / 1e9
    values, quantity, unit = part_of(network.s[:, :, driven].conj(), part or "db", "S", "1")
    if part is None or part == "db":
        values, quantity, unit = np.abs(network.s[:, :, driven]) ** 2, "|S|²", "1"
    curves = [
        Curve(network.entry(out, driven), x, values[:, out])
        for out in np.flatnonzero(known[:, driven]).tolist()
    ]
    remark = CONVENTION * (part in ("phase", "real", "imag"))
    x_label = WAVELENGTH if optical else "frequency (GHz)"
    return Chart(curves, x_label, quantity, unit, remark, decibels=part in (None, "db"))


def draw_smatrix(network: Network, part: Part | None, wavelength_um: float | None) -> Drawing:
    known = np.asarray(~np.isnan(network.s).all(axis=0))
    if wavelength_um or len(network.names) > MAX_CURVES or len(network.freqs_hz) == 1:
        return _draw_map(network, part or "db", wavelength_um)
    driven = np.flatnonzero(known.any(axis=0)).tolist()
    shown, columns = driven[:MAX_PANELS], min(len(driven), 2)
    rows = -(-len(shown) // columns)
    figure, legend, first = new_figure(3.5 * columns + 3, 2.9 * rows + 1), {}, None
    for number, port in enumerate(shown):
        axes = figure.add_subplot(rows, columns, number + 1, sharey=first)
        first, chart = first or axes, smatrix_chart(network, part, port)
        for out, curve in zip(np.flatnonzero(known[:, port]), chart.curves, strict=True):
            # Entries that coincide by symmetry stay visible through each other's dashes.
            legend[out] = draw_curve(axes, chart, curve, COLOURS[out], "--" if out % 2 else "-")
        dress(axes, axes, chart.x_label)
        axes.set(title=f"driven at {label(network.names[port])}", ylabel=chart.y_label)
    if chart.decibels:
        bottom, top = axes.get_ylim()
        axes.set_ylim(max(bottom, axes.dataLim.y1 - DB_DEPTH), min(top, axes.dataLim.y1 + 3))
    names = [f"out of {label(network.names[out], 20)}" for out in legend]
    figure.legend(legend.values(), names, loc="outside lower center", ncols=4)
    words = (
        f"{chart.y_label} against {chart.x_label}, for {len(shown)} of {len(driven)} driven ports."
    )
    return Drawing(figure, f"{words} {chart.remark}".strip())


def _draw_map(network: Network, part: Part, wavelength_um: float | None) -> Drawing:
    index = frequency_index(np.maximum(network.freqs_hz, 1.0), wavelength_um)
    values, quantity, unit = part_of(network.s[index].conj(), part, "S", "1")
    figure, freq_hz = new_figure(6.5, 5.4), network.freqs_hz[index]
    axes, (scale, passed) = figure.subplots(), colour_scale(values, part)
    title = with_unit(quantity, unit)
    figure.colorbar(axes.imshow(values, **scale), label=title, extend=passed)
    if len(names := [label(name, 14) for name in network.names]) <= MAX_NAMED_PORTS:
        axes.set_xticks(range(len(names)), names, rotation=45, ha="right")
        axes.set_yticks(range(len(names)), names)
    if len(names) <= MAX_CURVES:
        for (out, driven), value in np.ndenumerate(values):
            box = {"fc": "white", "alpha": 0.8, "lw": 0, "pad": 1.5}
            text = "not run" if np.isnan(value) else f"{value:.3g}"
            axes.text(driven, out, text, ha="center", va="center", fontsize=9, bbox=box)
    optical = freq_hz >= OPTICAL_HZ
    where = f"{wavelengths_um([freq_hz])[0]:.5g} µm" if optical else f"{freq_hz / 1e9:.5g} GHz"
    axes.set(xlabel="driven port", ylabel="output port", title=f"S-matrix at {where}")
    return Drawing(figure, f"{title} of every pair of ports at {where}. {CONVENTION}")
