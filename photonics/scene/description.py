"""What a spec holds and what mesh it gets, in the user's own names and coordinates."""

from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from yeeflow.photonics.layout import Layout, Port
from yeeflow.photonics.scene.validation import with_any_source
from yeeflow.raster.shapes.build import shape_of
from yeeflow.results.answers import fits, spill
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.constants import C0, UM
from yeeflow.schemas.cost import memory_bytes
from yeeflow.schemas.grid import AXES, Grid, sorted_axes
from yeeflow.schemas.issues import Issue
from yeeflow.schemas.wire import Medium, Monitor, Source

Row = dict[str, Any]


class SceneDescription(BaseModel):
    """Lengths are in µm. Long lists are cut short, and `files` then names the whole as JSON."""

    ok: bool = Field(description="Whether it is ready to run.")
    description: str
    band: Row
    parameters: list[Row]
    materials: list[Row]
    objects: list[Row] = Field(description="As the solver gets them: guides run on, and images.")
    ports: list[Row]
    sources: list[Row]
    monitors: list[Row]
    axes: list[Row] = Field(description="Those along which fields vary.")
    mesh: Row
    issues: list[Issue]
    files: list[str] = []


def describe(layout: Layout, ok: bool, issues: list[Issue]) -> SceneDescription:
    sim, scene, freqs_hz = layout.simulation, layout.scene, layout.freqs_hz
    frame = _Frame(Grid.of(sim), np.array(layout.origin_um))
    middle_hz = (freqs_hz[0] + freqs_hz[-1]) / 2 if freqs_hz else 0.0
    middle_hz = middle_hz or next((s.source_time.freq0_hz for s in sim.sources), 0.0)
    parameters = [
        {
            "name": name,
            "written": written,
            **dict(zip(("value", "unit"), scene.parameter(name), strict=True)),
        }
        for name, written in (scene.parameters.items() if scene else ())
        if scene
    ]
    driven = (
        [{"type": "port", "port": layout.driven[0], "mode": layout.driven[1]}]
        if layout.driven
        else []
    )
    answer = SceneDescription(
        ok=ok,
        description=scene.description[:1000] if scene else "",
        band={
            "points": len(freqs_hz),
            "wavelengths_um": _short([C0 / UM / f for f in freqs_hz[-1:] + freqs_hz[:1]]),
        },
        parameters=parameters,
        materials=[
            {"name": f.name, "fit_error": _short(f.error, 2), "source": f.source[:160]}
            for f in layout.fits
        ],
        objects=_objects(layout, frame, middle_hz),
        ports=[_port(port, frame) for port in layout.ports],
        sources=[*driven, *(_placed(source, frame) for source in sim.sources[:1000])],
        monitors=[{"name": monitor.name, **_placed(monitor, frame)} for monitor in sim.monitors],
        axes=[frame.axis(a) for a in frame.varying],
        mesh={
            "cells": frame.grid.num_cells,
            "smoothing": sim.subpixel_method if sim.subpixel else None,
            "dt_s": _short(frame.grid.dt_s),
            "most_steps": frame.grid.n_steps,
            "memory_bytes": memory_bytes(with_any_source(layout), frame.grid),
        },
        issues=issues,
    )
    if not fits(answer):
        answer.files = [spill(answer.model_dump_json().encode(), ".json")]
    lists = [
        value for key, value in vars(answer).items() if isinstance(value, list) and key != "files"
    ]
    while not fits(answer) and (longest := max(lists, key=lambda rows: len(str(rows)))):
        del longest[len(longest) * 3 // 4 :]
    return answer


class _Frame:
    def __init__(self, grid: Grid, origin_um: Floats) -> None:
        self.grid, self.origin_um = grid, origin_um
        self.varying = [a for a, axis in enumerate(grid.axes) if axis.n > 1]
        self.interior = np.array([[axis.node_um(i) for i in axis.interior] for axis in grid.axes])

    def ranges(self, ends_um: dict[int, Any]) -> Row:
        """A position or a range along each axis; one that fills the domain is left out."""
        found = {}
        for a in sorted(ends_um.keys() & self.varying):
            low, high = ends_um[a]
            if low > self.interior[a, 0] + 1e-9 or high < self.interior[a, 1] - 1e-9:
                ends = _short(np.round(np.add([low, high], self.origin_um[a]), 9) + 0.0)
                found[AXES[a]] = ends[0] if low == high else ends
        return found

    def axis(self, a: int) -> Row:
        axis = self.grid.axes[a]
        return {
            "axis": axis.name,
            "range_um": _short(self.interior[a] + self.origin_um[a]),
            "boundary": axis.boundary,
            "layers": axis.layers,
            "mirror": {-1: "electric", 1: "magnetic"}.get(axis.mirror),
            "cells": axis.n,
            "cell_um": _short(
                [axis.smallest_width_um, axis.widths_um.max() if axis.graded else axis.dl_um], 3
            ),
        }


def _short(numbers: Any, digits: int = 5) -> Any:
    if np.ndim(numbers):
        return [_short(number, digits) for number in numbers]
    return float(f"{numbers:.{digits}g}")


def _objects(layout: Layout, frame: _Frame, freq_hz: float) -> list[Row]:
    groups: dict[tuple[str, Medium], list[Floats]] = {}
    for i, structure in enumerate(layout.simulation.structures):
        shape, name = shape_of(structure.geometry), structure.name or f"structures[{i}]"
        groups.setdefault((name, structure.medium), []).append(np.array([shape.lo, shape.hi]))
    background = Medium(permittivity=layout.simulation.background.permittivity)
    rows = [{"name": "background", **_medium(background, freq_hz)}]
    for (name, medium), boxes in groups.items():
        ends = zip(np.min(boxes, axis=(0, 1)), np.max(boxes, axis=(0, 1)), strict=True)
        place = frame.ranges(dict(enumerate(ends)))
        rows.append({"name": name[:100], "shapes": len(boxes), **_medium(medium, freq_hz), **place})
    return rows


def _medium(medium: Medium, freq_hz: float) -> Row:
    """At the middle of the band."""
    if medium.pec:
        return {"pec": True}
    index = np.sqrt(medium.permittivity_at(freq_hz) if freq_hz else complex(medium.permittivity))
    extra = {"k": _short(index.imag, 3), "poles": len(medium.lorentz_poles + medium.drude)}
    return {"n": _short(index.real), **{key: value for key, value in extra.items() if value}}


def _port(port: Port, frame: _Frame) -> Row:
    ends = dict(zip(sorted_axes(port.axis), _ends(port.center_um, port.size_um), strict=True))
    place = frame.ranges(ends | {port.axis: [port.position_um] * 2})
    return {
        "name": port.name,
        "outward": port.outward + AXES[port.axis],
        "modes": port.modes,
        **place,
    }


def _ends(center_um: Any, size_um: Any) -> Floats:
    return np.asarray(np.array(center_um)[:, None] + np.multiply.outer(size_um, [-0.5, 0.5]))


def _placed(item: Source | Monitor, frame: _Frame) -> Row:
    written = dict(item)
    row: Row = {key: written[key] for key in ("type", "polarization", "fields") if key in written}
    if "direction" in written:
        row["direction"] = written["direction"] + written["axis"]
    if "position_um" in written:
        axis = AXES.index(written["axis"])
        ends = {axis: [written["position_um"]] * 2}
        if written.get("center_um"):
            window = _ends(written["center_um"], written["size_um"])
            ends |= {(axis + 1) % 3: window[0], (axis + 2) % 3: window[1]}
        return row | frame.ranges(ends)
    if "center_um" in written:
        size_um = written.get("size_um", (0, 0, 0))
        return row | frame.ranges(dict(enumerate(_ends(written["center_um"], size_um))))
    return row
