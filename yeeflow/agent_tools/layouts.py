"""The tool that turns a layout file into a Scene."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field

from yeeflow.agent_tools.definition import define
from yeeflow.agent_tools.scenes import write_scene_file
from yeeflow.photonics.gds import DrawnPort, StackLayer
from yeeflow.photonics.gds.cell import Layer
from yeeflow.schemas.issues import Issue

MOST_LISTED = 40
Wavelength = Annotated[float, Field(gt=1e-6, lt=1e6, description="An end of the band.")]


class ImportedLayout(BaseModel):
    scene_path: str
    cell: str
    bounds_um: tuple[tuple[float, float], tuple[float, float]]
    ports: list[DrawnPort]
    unused_layers: list[Layer]
    issues: list[Issue]
    files: list[str]
    interpretation: str


def import_gds(
    path: Annotated[str | Path, Field(description="A GDS or OASIS file.")],
    cell: Annotated[str | None, Field(description="Default: the only top cell.")] = None,
    stack: Annotated[
        list[StackLayer] | None,
        Field(max_length=50, description="Later layers win. Default: 220 nm of Si on [1, 0]."),
    ] = None,
    background: Annotated[str | float, Field(description="The cladding: name or index.")] = "SiO2",
    wavelength_min_um: Wavelength = 1.5,
    wavelength_max_um: Wavelength = 1.6,
    output_path: Annotated[
        str | Path | None, Field(description="A new .json file. Default: under ./runs/scenes.")
    ] = None,
) -> ImportedLayout:
    """Write a Scene for one cell of a layout, with the ports that gdsfactory or SiEPIC marked."""
    from yeeflow.photonics.scene.importing import import_layout

    band_um = wavelength_min_um, wavelength_max_um
    # From Python the layers may be plain dicts.
    layers = dict(define("import_gds").check({"path": path, "stack": stack}))["stack"]
    imported = import_layout(path, cell, layers or [StackLayer()], background, band_um)
    written = write_scene_file(imported.scene.text(), output_path, Path(path).stem)
    return ImportedLayout(
        scene_path=written,
        cell=imported.drawing.cell[:200],
        bounds_um=imported.drawing.bounds_um,
        ports=list(imported.ports[:MOST_LISTED]),
        unused_layers=list(imported.drawing.unused_layers[:MOST_LISTED]),
        issues=imported.issues,
        files=[written],
        interpretation=f"The Scene has {len(imported.ports)} ports. A layout holds no heights or "
        "materials, so check the stack against your process, then call validate_spec.",
    )
