"""Every tool, as a function that returns a pydantic model. Each is loaded on first use.

`TOOLS` is the one registry. MCP's schemas and docs/tools.md come from it and from the functions'
signatures and docstrings.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from yeeflow.agent_tools.evidence import convergence_report as convergence_report
    from yeeflow.agent_tools.evidence import measure as measure
    from yeeflow.agent_tools.evidence import run_convergence as run_convergence
    from yeeflow.agent_tools.export import export_result as export_result
    from yeeflow.agent_tools.installation import capabilities as capabilities
    from yeeflow.agent_tools.layouts import import_gds as import_gds
    from yeeflow.agent_tools.materials import find_material as find_material
    from yeeflow.agent_tools.materials import fit_material as fit_material
    from yeeflow.agent_tools.plots import plot_result as plot_result
    from yeeflow.agent_tools.plots import plot_scene as plot_scene
    from yeeflow.agent_tools.ports import run_smatrix as run_smatrix
    from yeeflow.agent_tools.ports import solve_modes as solve_modes
    from yeeflow.agent_tools.reference import reference_lookup as reference_lookup
    from yeeflow.agent_tools.results import describe_result as describe_result
    from yeeflow.agent_tools.results import field_stats as field_stats
    from yeeflow.agent_tools.results import get_spectrum as get_spectrum
    from yeeflow.agent_tools.results import list_monitors as list_monitors
    from yeeflow.agent_tools.results import open_result as open_result
    from yeeflow.agent_tools.results import result_summary as result_summary
    from yeeflow.agent_tools.runs import cancel_run as cancel_run
    from yeeflow.agent_tools.runs import list_runs as list_runs
    from yeeflow.agent_tools.runs import run_simulation as run_simulation
    from yeeflow.agent_tools.runs import run_status as run_status
    from yeeflow.agent_tools.scenes import describe_scene as describe_scene
    from yeeflow.agent_tools.scenes import edit_scene as edit_scene
    from yeeflow.agent_tools.specs import estimate as estimate
    from yeeflow.agent_tools.specs import get_schema as get_schema
    from yeeflow.agent_tools.specs import validate_spec as validate_spec
    from yeeflow.agent_tools.sweeps import predict_sweep as predict_sweep
    from yeeflow.agent_tools.sweeps import run_sweep as run_sweep
    from yeeflow.agent_tools.touchstone import check_touchstone as check_touchstone
    from yeeflow.agent_tools.touchstone import self_test as self_test


class Tool(NamedTuple):
    name: str
    category: str
    module: str
    read_only: bool = True
    block_per_item_of: str | None = None  # MCP's text is one block for each item of this key


TOOLS = {
    tool.name: tool
    for tool in (
        Tool("get_schema", "Specs", "specs"),
        Tool("capabilities", "Specs", "installation"),
        Tool("validate_spec", "Specs", "specs"),
        Tool("estimate", "Specs", "specs"),
        Tool("run_simulation", "Runs", "runs", read_only=False),
        Tool("run_status", "Runs", "runs"),
        Tool("cancel_run", "Runs", "runs", read_only=False),
        Tool("list_runs", "Runs", "runs"),
        Tool("result_summary", "Results", "results"),
        Tool("open_result", "Results", "results"),
        Tool("describe_result", "Results", "results"),
        Tool("list_monitors", "Results", "results", block_per_item_of="monitors"),
        Tool("field_stats", "Results", "results"),
        Tool("get_spectrum", "Results", "results"),
        Tool("measure", "Evidence", "evidence", read_only=False),
        Tool("run_convergence", "Evidence", "evidence", read_only=False),
        Tool("convergence_report", "Evidence", "evidence"),
        Tool("describe_scene", "Scenes", "scenes"),
        Tool("edit_scene", "Scenes", "scenes", read_only=False),
        Tool("plot_scene", "Scenes", "plots", read_only=False),
        Tool("find_material", "Scenes", "materials"),
        Tool("fit_material", "Scenes", "materials"),
        Tool("import_gds", "Scenes", "layouts", read_only=False),
        Tool("solve_modes", "Photonics", "ports", read_only=False),
        Tool("run_smatrix", "Photonics", "ports", read_only=False),
        Tool("check_touchstone", "Photonics", "touchstone"),
        Tool("self_test", "Photonics", "touchstone"),
        Tool("run_sweep", "Sweeps", "sweeps", read_only=False),
        Tool("predict_sweep", "Sweeps", "sweeps"),
        Tool("plot_result", "Output", "plots", read_only=False),
        Tool("export_result", "Output", "export", read_only=False),
        Tool("reference_lookup", "Output", "reference"),
    )
}


def __getattr__(name: str) -> Any:
    if name not in TOOLS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from yeeflow.agent_tools.definition import define

    return define(name).for_python


def __dir__() -> list[str]:
    return [*TOOLS, "TOOLS"]
