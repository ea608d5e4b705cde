"""Tools that read a result folder."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from yeeflow.agent_tools.result_ports import ports_in
from yeeflow.agent_tools.selection import ResultDir, current, select
from yeeflow.results.description import Description, MonitorInfo, describe
from yeeflow.results.plane_stats import FieldStats, plane_stats
from yeeflow.results.spectrum import Spectrum, spectrum_of
from yeeflow.results.summary import ResultSummary, summarise
from yeeflow.schemas.wire.base import AxisName

MonitorName = Annotated[str, Field(description="A name from list_monitors.")]


class MonitorList(BaseModel):
    monitors: list[MonitorInfo]
    files: list[str] = []


def open_result(
    result_dir: Annotated[str | Path, Field(description="The folder that a run wrote.")],
) -> Description:
    """Select a result folder as the default of the other result tools, and describe it."""
    result = select(result_dir)
    return describe(result, ports_in(result))


def describe_result(result_dir: ResultDir = None) -> Description:
    """Describe a result: its monitors, ports, grid, how the run ended and what solved it.

    To learn whether its numbers can be trusted, call result_summary.
    """
    result = current(result_dir)
    return describe(result, ports_in(result))


def list_monitors(result_dir: ResultDir = None) -> MonitorList:
    """List a result's monitors with their shapes, components, frequencies and conventions."""
    description = describe(current(result_dir))
    return MonitorList(monitors=description.monitors, files=description.files)


def result_summary(
    result_dir: ResultDir = None,
    data_checks: Annotated[
        bool, Field(description="Also scan the data for NaN, zeros and impossible flux.")
    ] = True,
) -> ResultSummary:
    """Check a result before you quote its numbers.

    Gives coded issues with fixes (divergence, a run cut off early, a doubtful set-up), and says
    whether any convergence evidence stands behind the result.
    """
    return summarise(current(result_dir), data_checks)


def field_stats(
    monitor: MonitorName,
    field: Annotated[
        Literal["Ex", "Ey", "Ez", "Hx", "Hy", "Hz", "E", "H", "intensity"],
        Field(description="A recorded component, the norm E or H, or intensity."),
    ] = "Ex",
    val: Annotated[
        Literal["real", "imag", "abs", "phase"], Field(description="Which part.")
    ] = "abs",
    freq: Annotated[
        float | None, Field(description="For field_dft, in Hz. Default: the first.")
    ] = None,
    time: Annotated[
        float | None, Field(description="For field_snapshot, in seconds. Default: the last.")
    ] = None,
    axis: Annotated[
        AxisName | None,
        Field(description="The plane's normal. Default: the only flat axis, else z."),
    ] = None,
    pos: Annotated[
        float | None, Field(description="The plane's position in µm. Default: the middle.")
    ] = None,
    result_dir: ResultDir = None,
) -> FieldStats:
    """Give the range, mean and peak position of a field on one plane, in V/m or A/m.

    For field_dft and field_snapshot monitors. freq, time and pos take the nearest sample, which
    the answer names. E, H and intensity (E²) combine the raw samples of each cell.
    """
    return plane_stats(current(result_dir), monitor, field, val, freq, time, axis, pos)


def get_spectrum(monitor: MonitorName, result_dir: ResultDir = None) -> Spectrum:
    """Give a flux monitor's power in watts, by ascending wavelength.

    This is not a transmission: divide by launched_w, or call measure with normalize "incident".
    For a field_dft monitor, value is the real part, nested [f][component][z][y][x]. Large spectra
    go to the file under `files`.
    """
    return spectrum_of(current(result_dir), monitor)
