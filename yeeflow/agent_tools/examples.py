"""The arguments of one call of each tool. In this order, they work in a checkout's top folder."""

from typing import Any

_SLAB = "examples/slab.json"
_COUPLER = "runs/coupler.json"
_TRANSMISSION = {"kind": "flux", "terms": {"T": 1}, "normalize": "incident"}
_AT_200_THZ = _TRANSMISSION | {"freq_hz": 2e14}
_PLANE = {"axis": "x", "position": "1 um"}
_THICKNESS = "structures[0].geometry.size_um[2]"
ANY_RUN = "RUN_ID"  # stands for what a run tool gave

EXAMPLES: dict[str, dict[str, Any]] = {
    "capabilities": {},
    "reference_lookup": {"query": "sidewall angle"},
    "get_schema": {"definition": "Scene.Port"},
    "find_material": {"name": "silicon", "wavelength_um": 1.55},
    "fit_material": {"name": "Au", "wavelength_min_um": 0.6, "wavelength_max_um": 0.9},
    "import_gds": {
        "path": "examples/splitter.gds",
        "stack": [{"layer": [1, 0], "z_um": [0, 0.22], "material": "Si"}],
    },
    "edit_scene": {
        "template": "coupler",
        "edits": [
            {"op": "set", "target": "parameters.length", "value": "1 um"},
            {"op": "set", "target": "numerics.cells_per_wavelength", "value": 8},
            {"op": "add", "target": "monitors", "value": {"name": "E", "type": "field"}},
            {"op": "add", "target": "monitors", "value": {"name": "T", "type": "flux"} | _PLANE},
        ],
        "output_path": _COUPLER,
    },
    "describe_scene": {"spec": _COUPLER},
    "plot_scene": {"spec": _COUPLER},
    "solve_modes": {"spec": _COUPLER, "axis": "x", "position_um": 0},
    "run_smatrix": {"spec": _COUPLER, "output_dir": "runs/matrix"},
    "check_touchstone": {"path": "runs/matrix/smatrix.s4p"},
    "self_test": {},
    "validate_spec": {"spec": _COUPLER},
    "estimate": {"spec": _SLAB},
    "run_simulation": {"spec": _COUPLER, "output_dir": "runs/coupler"},
    "run_status": {"run_id": ANY_RUN, "wait_s": 30},
    "cancel_run": {"run_id": ANY_RUN},
    "list_runs": {"limit": 5},
    "open_result": {"result_dir": "runs/coupler"},
    "result_summary": {},
    "describe_result": {},
    "list_monitors": {},
    "get_spectrum": {"monitor": "T"},
    "field_stats": {"monitor": "E", "field": "Ey"},
    "measure": {"metric": _TRANSMISSION},
    "plot_result": {"monitor": "T"},
    "export_result": {"format": "csv", "monitors": ["T"]},
    "run_convergence": {
        "spec": _SLAB,
        "metric": _AT_200_THZ,
        "atol": 0.01,
        "output_dir": "runs/study",
    },
    "convergence_report": {"result_dir": "runs/study"},
    "run_sweep": {
        "spec": _SLAB,
        "vary": {_THICKNESS: {"from": 0.2, "to": 0.26, "points": 7}},
        "metrics": {"T": _AT_200_THZ},
        "output_dir": "runs/sweep",
    },
    "predict_sweep": {"sweep_dir": "runs/sweep", "at": {_THICKNESS: 0.225}},
}
