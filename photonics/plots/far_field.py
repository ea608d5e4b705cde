"""Radiation patterns: polar cuts, and in 3D a map of all directions."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from yeeflow.photonics.metrics.base import MAIN_RUN
from yeeflow.photonics.metrics.far_field import FarFieldMetric
from yeeflow.photonics.plots.canvas import Drawing, new_figure, with_unit
from yeeflow.photonics.plots.curves import wavelengths_um
from yeeflow.photonics.plots.field_cuts import frequency_index
from yeeflow.photonics.plots.images import draw_image
from yeeflow.results.result import Result
from yeeflow.schemas.grid import AXES, Grid, cyclic_axes

THETA_DEG = np.linspace(0, 180, 181)
PHI_STEP_DEG = 5
DB_DEPTH = 30


def pattern_metric(metric: FarFieldMetric) -> FarFieldMetric:
    """A total power has no pattern, so it becomes the directivity."""
    keys: dict[str, Any] = {"theta_deg": 0.0, "phi_deg": None}
    if metric.quantity == "power":
        keys |= {"quantity": "directivity", "normalize": "none"}
    return metric.model_copy(update=keys | {"numerical_aperture": None, "toward": None})


def draw_far_field(
    metric: FarFieldMetric, results: Mapping[str, Result], wavelength_um: float | None, db: bool
) -> Drawing:
    """`metric` comes from `pattern_metric`."""
    sim = results[MAIN_RUN].simulation
    freqs_hz, box = metric.frequencies(sim), metric.box_of(sim, Grid.of(sim))
    freq_hz = freqs_hz[frequency_index(np.array(freqs_hz), wavelength_um)]
    phi_deg = np.arange(0, 361, PHI_STEP_DEG, dtype=float)
    if box.plane_phi is not None:
        phi_deg = np.degrees(box.plane_phi) + np.array([0.0, 180.0])
    aimed = {"theta_deg": tuple(THETA_DEG), "phi_deg": tuple(phi_deg), "freq_hz": freq_hz}
    measured = metric.finite(metric.model_copy(update=aimed).reduce(results))
    pattern = np.reshape(measured.values, (len(THETA_DEG), len(phi_deg)))
    quantity, peak = with_unit(metric.quantity, measured.unit), pattern.max()
    theta, phi = np.unravel_index(pattern.argmax(), pattern.shape)
    if db:
        pattern = 10 * np.log10(np.maximum(pattern / (peak or 1), 10 ** (-DB_DEPTH / 10)))
    drawn, floor = (f"{metric.quantity} (dB below its peak)", -DB_DEPTH) if db else (quantity, 0)

    whole = box.plane_phi is None
    figure = new_figure(11 if whole else 5.6, 5.2)
    axes: Any = figure.add_subplot(1, 1 + whole, 1, projection="polar")
    pole, across = AXES[box.normal], [AXES[a] for a in cyclic_axes(box.normal)]
    planes = {across[0]: 0, across[1]: 90} if whole else {across[int(phi_deg[0] > 0)]: phi_deg[0]}
    for (name, angle), dashes in zip(planes.items(), ("-", "--"), strict=False):
        ahead, behind = (pattern[:, np.abs(phi_deg - angle - turn).argmin()] for turn in (0, 180))
        signed = np.radians(np.concatenate([-THETA_DEG[::-1], THETA_DEG]))
        text = f"{name}-{pole} plane, +{name} to the right"
        axes.plot(signed, np.concatenate([behind[::-1], ahead]), dashes, lw=1.5, label=text)
    axes.set(theta_zero_location="N", theta_direction=-1, rlabel_position=160, rmin=floor)
    ticks = range(0, 360, 30)
    names = {0: f"θ = 0° (+{pole})", 180: f"180° (−{pole})"}
    axes.set_thetagrids(ticks, [names.get(tick, f"{min(tick, 360 - tick)}°") for tick in ticks])
    axes.set_rticks(MaxNLocator(4).tick_values(floor, pattern.max())[1:-1])
    figure.legend(loc="outside lower left" if whole else "outside lower center", ncols=2)
    if whole:
        flat = figure.add_subplot(1, 2, 2)
        scale = {"cmap": "magma", "vmin": floor, "vmax": pattern.max()}
        figure.colorbar(draw_image(flat, [phi_deg, THETA_DEG], pattern.T, scale), label=drawn)
        flat.set(xlabel=f"φ from +{across[0]} (deg)", ylabel=f"θ from +{pole} (deg)", ylim=(180, 0))
        flat.set(xticks=range(0, 361, 90), yticks=range(0, 181, 45), box_aspect=0.75)
    title = f"Far-field {drawn} at {wavelengths_um([freq_hz])[0]:.5g} µm"
    figure.suptitle(title)
    where = f"θ = {THETA_DEG[theta]:g}°, φ = {phi_deg[phi]:g}°"
    return Drawing(figure, f"{title}. The largest {quantity} drawn is {peak:.4g}, at {where}.")
