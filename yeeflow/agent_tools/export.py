"""The tool that writes results and Scenes in other programs' formats."""

from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import BaseModel, Field

from yeeflow.agent_tools import selection
from yeeflow.agent_tools.selection import ResultDir
from yeeflow.engine.waiting import folder_for
from yeeflow.photonics.export.folder import Format, export_data, export_spec
from yeeflow.schemas.issues import YeeflowError

MOST_LISTED = 30


class Export(BaseModel):
    output_dir: str
    files: list[str]
    n_files: int
    bytes: int


def export_result(
    format: Annotated[
        Format, Field(description="bin is the wire format's result folder, wire its JSON spec.")
    ] = "csv",
    result_dir: ResultDir = None,
    monitors: Annotated[list[str] | None, Field(description="Default: all that fit.")] = None,
    spec: Annotated[
        str | Path | dict[str, Any] | None,
        Field(description="With wire: a Scene to compile, in place of a result."),
    ] = None,
    output_dir: Annotated[
        str | Path | None, Field(description="A new or empty folder. Default: under ./runs.")
    ] = None,
) -> Export:
    """Write a result or an S-matrix folder as CSV, NetCDF, MATLAB or VTK files with units, or a
    Scene as a Simulation.
    """
    if format not in get_args(Format) or (spec is not None and format != "wire"):
        message = f"A {'result' if spec is None else 'spec'} cannot be exported as {format!r:.40}."
        fix = f"Use wire for a spec, and one of {', '.join(get_args(Format))} for a result."
        raise YeeflowError("invalid-argument", message, fix, path="format")
    target = folder_for(output_dir, "export")
    if spec is not None:
        files = export_spec(spec, target)
    else:
        source = folder_for(result_dir, "") if result_dir else selection.latest()
        files = export_data(source, format, monitors or (), target)
    return Export(
        output_dir=str(target),
        files=[str(file) for file in files[:MOST_LISTED]],
        n_files=len(files),
        bytes=sum(file.stat().st_size for file in files),
    )
