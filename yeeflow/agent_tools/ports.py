"""Tools for waveguide modes and S-parameters."""

from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from yeeflow.agent_tools import server_options
from yeeflow.agent_tools.arguments import DEFAULT_WAIT_S, Device, OutputDir, WaitSeconds
from yeeflow.agent_tools.runs import RunAnswer, wait_for_new
from yeeflow.agent_tools.specs import SpecArgument
from yeeflow.photonics.layout import lay_out
from yeeflow.photonics.modes import query
from yeeflow.photonics.modes.answer import ModesAnswer
from yeeflow.schemas.issues import Issue, YeeflowError

MAX_MODES = 32


class Entry(BaseModel):
    """At the answer's wavelength, and `db_range` over the band."""

    port_out: str
    port_in: str
    power: float
    db: float
    phase_rad: float
    db_range: tuple[float, float]


class SMatrixAnswer(RunAnswer):
    """`ports` are the rows of the file, `driven` its known columns, `entries` the strongest."""

    touchstone_path: str | None = None
    ports: list[str] | None = None
    driven: list[str] | None = None
    runs: list[str] | None = None
    wavelength_um: float | None = None
    entries: list[Entry] | None = None
    physically_admissible: bool | None = None
    failed_laws: list[str] | None = None
    worst_values: dict[str, float | None] | None = None
    issues: list[Issue] | None = None
    files: list[str] | None = None
    interpretation: str | None = None


def solve_modes(
    spec: SpecArgument,
    axis: query.Normal = None,
    position_um: query.Position = None,
    wavelength_um: query.Wavelength = None,
    num_modes: Annotated[int, Field(ge=1, le=MAX_MODES, description="How many to find.")] = 2,
    center_um: query.WindowCenter = None,
    size_um: query.WindowSize = None,
    bend_radius_um: query.BendRadius = None,
    bend_axis: query.BendAxis = None,
    near_n_eff: query.NearIndex = None,
    save_fields: Annotated[bool, Field(description="Write E and H to an .npz file.")] = False,
) -> ModesAnswer:
    """The modes of one cross-section of a spec, by falling n_eff, on its own mesh and smoothing.

    Gives each one's label (TE0, TM0), n_eff, group index, loss and TE fraction. The spec needs no
    source. For an error bar, use run_convergence with a metric of kind "mode".
    """
    from yeeflow.photonics.modes.report import report_modes

    if not (isinstance(num_modes, int) and 1 <= num_modes <= MAX_MODES):
        message, fix = f"num_modes is {num_modes!r:.80}.", f"Give 1 to {MAX_MODES}."
        raise YeeflowError("invalid-argument", message, fix, path="num_modes")
    try:
        wanted = query.ModeQuery(
            axis=axis,
            position_um=position_um,
            wavelength_um=wavelength_um,
            center_um=center_um,
            size_um=size_um,
            bend_radius_um=bend_radius_um,
            bend_axis=bend_axis,
            near_n_eff=near_n_eff,
        )
    except ValidationError as error:
        first = error.errors()[0]
        path = str(first["loc"][0]) if first["loc"] else None
        given = f"{path} is {first['input']!r:.80}: " if path else ""
        raise YeeflowError("invalid-argument", f"{given}{first['msg']}.", path=path) from None
    return report_modes(lay_out(spec), wanted, num_modes, save_fields)


def run_smatrix(
    spec: SpecArgument,
    ports: Annotated[
        list[str] | None,
        Field(description='Those to drive, as "in" or "in:TE0". Default: all. All are measured.'),
    ] = None,
    output_dir: OutputDir = None,
    device: Device = "cpu",
    wait_s: WaitSeconds = DEFAULT_WAIT_S,
) -> SMatrixAnswer:
    """The S-matrix of a spec with ports across its band, as a Touchstone file with a physics check.

    It takes one solve for each mode of each port, less those that mirrors and port_symmetries
    give. If the status is still `running` after wait_s, call run_status. For an error bar, use
    run_convergence with a metric of kind "s_parameter".
    """
    from yeeflow.engine.smatrix import start_smatrix

    run_id = start_smatrix(spec, ports, output_dir, device, server_options.cluster)
    return wait_for_new(SMatrixAnswer, run_id, wait_s)
