"""Pictures of a study: the metric against the cell size, and the error budget."""

from __future__ import annotations

import io
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from yeeflow.convergence.evidence import Evidence
from yeeflow.convergence.wording import PART_NAMES, with_error
from yeeflow.results.user_folder import publish_bytes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LADDER_FILE, BUDGET_FILE = "convergence.png", "convergence-budget.png"
BLUE, ORANGE, GREY = "#1f6fb4", "#d9730d", "#666666"


def draw_pictures(evidence: Evidence, folder: Path) -> list[Path]:
    """Write those for which there is something to show."""
    from matplotlib.figure import Figure

    written = []
    for name, draw, content in (
        (LADDER_FILE, draw_ladder, evidence.ladder),
        (BUDGET_FILE, _draw_budget, evidence.budget),
    ):
        (folder / name).unlink(missing_ok=True)
        if content:
            figure = Figure(figsize=(6.4, 4.0), layout="constrained")
            axes = figure.subplots()
            draw(axes, evidence)
            axes.spines[["top", "right"]].set_visible(False)
            axes.set_title(_title(evidence), loc="left", fontsize=10, pad=14, parse_math=False)
            figure.savefig(png := io.BytesIO(), format="png", dpi=110)
            publish_bytes(folder / name, png.getvalue())
            written.append(folder / name)
    return written


def _title(evidence: Evidence) -> str:
    freqs = evidence.freqs_hz or []
    where = f" at {freqs[evidence.critical_index] / 1e12:.6g} THz" if len(freqs) > 1 else ""
    return f"{evidence.metric_name[:60]}{where}: {evidence.verdict.replace('_', ' ')}"


def _unit(evidence: Evidence) -> str:
    return "" if evidence.unit in (None, "1") else f" ({evidence.unit})"


def draw_ladder(axes: Axes, evidence: Evidence) -> None:
    cells_nm = np.array([rung.dl_um * 1e3 for rung in evidence.ladder])
    values = np.array([rung.metric for rung in evidence.ladder], dtype=float)
    axes.plot(cells_nm, values, "o", color=BLUE, label="rungs", zorder=3)
    if evidence.value is not None and evidence.uncertainty is not None:
        limit = float(np.ravel(evidence.value)[evidence.critical_index])
        half = float(np.ravel(evidence.uncertainty)[evidence.critical_index])
        label = f"limit {with_error(limit, half)}"
        axes.axhspan(limit - half, limit + half, color=ORANGE, alpha=0.25, lw=0)
        axes.errorbar(0, limit, half, fmt="D", color=ORANGE, capsize=4, label=label, clip_on=False)
        if evidence.order:
            x, fine = cells_nm / cells_nm[0], np.linspace(0, 1.03, 100)
            powers = np.array([evidence.order, evidence.order + 2])
            terms = np.linalg.lstsq(x[:, None] ** (powers - 2), (values - limit) / x**2)[0]
            fit = limit + fine[:, None] ** powers @ terms
            axes.plot(
                fine * cells_nm[0], fit, color=GREY, lw=1, label=f"fit, order {evidence.order:.1f}"
            )
    axes.set_xlim(left=0)
    axes.set_xlabel("cell size (nm)")
    axes.set_ylabel(f"value{_unit(evidence)}")
    axes.legend(frameon=False)


def _draw_budget(axes: Axes, evidence: Evidence) -> None:
    parts = dict(sorted(evidence.budget.items(), key=lambda part: part[1]))
    floor = max(evidence.tol, *parts.values()) * 1e-6 or 1e-30
    names = [PART_NAMES[part].removeprefix("the ") for part in parts]
    bars = axes.barh(names, np.maximum([*parts.values()], floor), color=BLUE, height=0.55)
    axes.bar_label(
        bars,
        [f"{error:.1e}" for error in parts.values()],
        padding=3,
        fontsize=9,
        backgroundcolor="white",
    )
    axes.axvline(max(evidence.tol, floor), color=ORANGE, ls="--", label="tolerance")
    axes.set_xscale("log")
    axes.set_xlim(floor / 2, floor * 1e7)
    axes.set_xlabel(f"part of the uncertainty{_unit(evidence)}")
    axes.legend(frameon=False, loc="lower right", bbox_to_anchor=(1, 0.97))
