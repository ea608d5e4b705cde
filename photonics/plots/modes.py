"""The mode fields that solve_modes saves."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yeeflow.photonics.plots.canvas import Drawing, new_figure, with_unit
from yeeflow.photonics.plots.curves import Chart, Curve, Part, draw_charts, part_of
from yeeflow.photonics.plots.cuts import Cut, draw_outlines
from yeeflow.photonics.plots.images import colour_scale, draw_image, outline_colour
from yeeflow.photonics.user_files import existing_file
from yeeflow.results.labels import unit_of
from yeeflow.results.stored import unknown_version
from yeeflow.schemas.grid import AXES, COMPONENTS
from yeeflow.schemas.issues import YeeflowError

MAX_MODES = 6
MAX_FILE_BYTES = 2**30
Arrays = dict[str, NDArray[Any]]


def draw_modes(path: Path, field: str | None, part: Part | None) -> Drawing:
    """By default, each mode's strongest E across its plane."""
    arrays, across = _read(path)
    if field not in (None, *COMPONENTS):
        message = f"Modes are drawn by component, and field is {field!r}."
        raise YeeflowError("invalid-argument", message, "Use one such as Ey.", path="field")
    part, shown = part or "real", [a for a in across if len(arrays[f"Ex_{AXES[a]}_um"]) > 1]
    panels = []
    for number, n_eff in enumerate(arrays["n_eff"][:MAX_MODES]):
        name = field or max(
            (f"E{AXES[a]}" for a in across), key=lambda e: abs(arrays[e][number]).max()
        )
        places = [arrays[f"{name}_{AXES[a]}_um"] for a in shown or across[:1]]
        values = arrays[name][number].reshape([len(each) for each in places])
        panels.append((f"mode {number}: n_eff = {n_eff.real:.5g}", name, places, values))
    unit, remark = unit_of(panels[0][1]), "Each mode carries 1 W."
    if not shown[1:]:
        quantity, unit_drawn = part_of(panels[0][3], part, field or "E", unit)[1:]
        curves = [
            Curve(
                f"{title}, {name}".replace("mode ", ""),
                places[0],
                part_of(values, part, name, unit)[0],
            )
            for title, name, places, values in panels
        ]
        x_label = f"{AXES[(shown or across)[0]]} (µm)"
        return draw_charts({"modes": Chart(curves, x_label, quantity, unit_drawn, remark)})
    extents = {a: (each[0], each[-1]) for a, each in zip(shown, panels[0][2], strict=True)}
    cut = Cut(tuple(shown), tuple(extents.get(a, (0, 0)) for a in range(3)), (0, 0, 0))
    columns, (width, height) = min(len(panels), 2), cut.size_in(3.6, 2.6)
    rows = -(-len(panels) // columns)
    figure = new_figure(columns * (max(width, 2.2) + 1.7), rows * (height + 0.9))
    for number, (title, name, places, values) in enumerate(panels):
        axes = figure.add_subplot(rows, columns, number + 1, title=title)
        drawn, quantity, unit_drawn = part_of(values, part, name, unit)
        scale, passed = colour_scale(drawn, part)
        image = draw_image(axes, places, drawn, scale)
        figure.colorbar(image, label=with_unit(quantity, unit_drawn), extend=passed)
        draw_outlines(
            axes,
            [arrays[f"structure_{AXES[a]}_um"] for a in shown],
            arrays["structure"],
            outline_colour(part),
        )
        cut.frame(axes)
    listed = "; ".join(f"{title}, {name}" for title, name, _, _ in panels)
    return Drawing(figure, f"{len(panels)} of {len(arrays['n_eff'])} modes ({listed}). {remark}")


def _read(path: Path) -> tuple[Arrays, list[int]]:
    """The arrays, and the two axes of their plane."""
    try:
        with np.load(existing_file(path, "result-unreadable", MAX_FILE_BYTES)) as stored:
            if sum(member.file_size for member in stored.zip.infolist()) > MAX_FILE_BYTES:
                raise ValueError("it is too large")
            arrays: Arrays = dict(stored)
        if (version := arrays["format_version"].item()) != 1:
            raise unknown_version(path, path.name, version)
        u, v = (a for a in range(3) if f"Ex_{AXES[a]}_um" in arrays)
        for name in (*COMPONENTS, "structure"):
            lists = ["n_eff"] * (name in COMPONENTS) + [f"{name}_{AXES[a]}_um" for a in (u, v)]
            if not arrays[name].size or arrays[name].shape != tuple(len(arrays[k]) for k in lists):
                raise ValueError(f"the shape of {name} is wrong")
        return arrays, [u, v]
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        message = f"{str(path)[:300]} does not hold mode fields: {str(error)[:200]}."
        fix = "Give the file that solve_modes lists when save_fields is true."
        raise YeeflowError("result-unreadable", message, fix) from None
