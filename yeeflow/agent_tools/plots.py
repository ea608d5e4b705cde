"""Tools that draw. Each gives an image and a file."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, Field, PrivateAttr

from yeeflow.agent_tools.definition import define
from yeeflow.agent_tools.specs import SpecArgument
from yeeflow.photonics.layout import lay_out

if TYPE_CHECKING:
    from yeeflow.photonics.plots.canvas import Drawing

MAX_COMPARED = 7
AxisName = Literal["x", "y", "z"]
CutAxis = Annotated[AxisName | None, Field(description="Cut across this axis.")]
CutPosition = Annotated[float | None, Field(description="Of the cut.")]
Wavelength = Annotated[
    float | None, Field(ge=1e-4, le=1e9, description="Default: the middle of the band.")
]
OutputPath = Annotated[
    str | Path | None,
    Field(description="A .png, .svg or .pdf; a .gif animates a field. Default: in ./runs/plots."),
]


class Plot(BaseModel):
    """MCP clients and notebooks are shown the image too."""

    path: str
    files: list[str]
    description: str
    _png: bytes = PrivateAttr(b"")

    def _repr_png_(self) -> bytes:
        return self._png


def plot_scene(
    spec: SpecArgument,
    axis: CutAxis = None,
    position_um: CutPosition = None,
    window_um: Annotated[
        dict[AxisName, tuple[float, float]] | None, Field(description='Zooms in: {"x": [-1, 1]}.')
    ] = None,
    wavelength_um: Wavelength = None,
    output_path: OutputPath = None,
) -> Plot:
    """See the permittivity as the solver will, with sources, monitors, ports and layers.

    Solves nothing. By default a 3D spec is cut across each axis, through its structures.
    """
    define("plot_scene").check(locals() | {"spec": ""})  # Python callers come here unchecked
    from yeeflow.photonics.plots.scene import draw_scene

    draw = partial(draw_scene, lay_out(spec), axis, position_um, window_um, wavelength_um)
    return _plot(draw, output_path, "scene")


def plot_result(
    result_dir: Annotated[
        str | Path | None,
        Field(
            description="The folder of a run, study, sweep or S-matrix; a .sNp file; or the .npz "
            "of solve_modes. Default: the result last opened or run."
        ),
    ] = None,
    monitor: Annotated[str | None, Field(description="Default: every flux, or the first.")] = None,
    metric: Annotated[
        dict[str, Any] | str | None,
        Field(description='As in measure; {"kind": "far_field"} is a pattern. Of a sweep, a name.'),
    ] = None,
    field: Annotated[
        Literal["Ex", "Ey", "Ez", "Hx", "Hy", "Hz", "E", "H"] | None,
        Field(description="Default: the strongest E component."),
    ] = None,
    part: Annotated[
        Literal["real", "imag", "abs", "phase", "db"] | None, Field(description="What to draw.")
    ] = None,
    wavelength_um: Wavelength = None,
    time_s: Annotated[float | None, Field(description="Picks a snapshot.")] = None,
    axis: CutAxis = None,
    position_um: CutPosition = None,
    compare: Annotated[
        list[str | Path] | None,
        Field(max_length=MAX_COMPARED, description="Other results, drawn over a panel of ratios."),
    ] = None,
    output_path: OutputPath = None,
) -> Plot:
    """See spectra, traces, field cuts with outlines, modes, S-matrices, far fields or a sweep.

    A study's spectrum has its uncertainty band. A metric's missing runs are solved first.
    """
    define("plot_result").check(locals() | {"metric": None})  # it may be a function
    from yeeflow.agent_tools.plot_subjects import View, drawer_for
    from yeeflow.photonics.plots.files import format_of

    animated = format_of(output_path) == "gif"
    view = View(monitor, metric, field, part, wavelength_um, time_s, axis, position_um, animated)
    return _plot(drawer_for(result_dir, compare or [], view), output_path, "result")


def _plot(draw: Callable[[], "Drawing"], output_path: str | Path | None, stem: str) -> Plot:
    from yeeflow.photonics.plots.canvas import house_style
    from yeeflow.photonics.plots.files import save

    with house_style():
        drawing = draw()
        png = drawing.encoded("png")
        path = str(save(drawing, png, output_path, stem))
    plot = Plot(path=path, files=[path], description=drawing.description)
    plot._png = png
    return plot
