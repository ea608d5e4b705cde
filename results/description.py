"""What a result holds: its monitors, ports, run and grid."""

from typing import Any, Literal

from pydantic import BaseModel

from yeeflow.results.answers import fitted, omitted
from yeeflow.results.manifest import DIMS, MonitorEntry
from yeeflow.results.result import Result

Kind = Literal["spectrum", "timeseries", "field_spectrum", "profile", "plane"]
DERIVED = {
    "E": ("Ex", "Ey", "Ez"),
    "intensity": ("Ex", "Ey", "Ez"),
    "H": ("Hx", "Hy", "Hz"),
}


class MonitorInfo(BaseModel):
    name: str
    type: str
    kind: Kind
    dims: list[str]
    shape: list[int]
    components: list[str]
    derived: list[str]
    freqs_hz: list[float] | None = omitted()
    sample_steps: list[int] | None = omitted()
    axis: str | None = omitted()
    normalization: str | None = omitted()
    sign_convention: str | None = omitted()
    timing_convention: str | None = omitted()


class Description(BaseModel):
    """If this would be large, lists are cut short and `files` names the whole as JSON."""

    result_id: None = None
    run_id: None = None
    output_dir: str
    monitors: list[MonitorInfo]
    run: dict[str, Any]
    grid: dict[str, Any]
    provenance: dict[str, Any]
    aborted: bool
    abort_reason: str | None
    geometry: dict[str, str | None]
    has_scene: bool
    origin_um: list[float] | None = omitted()  # of `grid`, in the coordinates of a Scene
    ports: list[dict[str, Any]] | None = omitted()
    files: list[str] = []


def kind_of(entry: MonitorEntry) -> Kind:
    if not entry.cells:
        return "spectrum" if entry.spectral else "timeseries"
    extended = sum(len(cells) > 1 for cells in entry.cells)
    return "plane" if extended > 1 else "profile" if extended else "field_spectrum"


def derived_of(entry: MonitorEntry) -> list[str]:
    return [name for name, parts in DERIVED.items() if set(parts) <= set(entry.components)]


def describe(result: Result, ports: list[dict[str, Any]] | None = None) -> Description:
    spec = result.stored_spec
    description = Description(
        output_dir=str(result.folder),
        monitors=[
            _monitor(entry, result.is_physical(name)) for name, entry in result.entries.items()
        ],
        run=result.manifest["run"],
        grid=result.manifest["grid"],
        provenance=result.contents.provenance,
        aborted=result.contents.run.aborted,
        abort_reason=result.contents.run.abort_reason or None,
        geometry={
            "status": spec.status,
            "expected_sha256": result.recorded_sha256,
            "actual_sha256": spec.sha256,
            **({"error": spec.error} if spec.error else {}),
        },
        has_scene=spec.sim is not None,
        origin_um=list(result.origin_um) if result.laid_out else None,
        ports=ports or None,
    )
    fitted(description, "monitors", "ports")
    return description


def _monitor(entry: MonitorEntry, physical: bool) -> MonitorInfo:
    info = MonitorInfo(
        name=entry.name,
        type=entry.type,
        kind=kind_of(entry),
        dims=list(DIMS[entry.type]),
        shape=list(entry.shape),
        components=list(entry.components),
        derived=derived_of(entry),
        axis=entry.axis,
    )
    if not entry.spectral:
        info.sample_steps = list(entry.sample_steps)
        info.timing_convention = "E at step·dt, H half a step earlier"
        return info
    info.freqs_hz = list(entry.freqs_hz)
    if entry.type == "flux":
        info.normalization = "steady-state watts, mirror images included; not a ratio"
        info.sign_convention = f"positive toward +{entry.axis}"
    else:
        info.normalization = "steady-state phasors, exp(-iωt), in V/m and A/m"
    if not physical:
        info.normalization = "per unit source amplitude, as there is no usable sim.json"
    return info
