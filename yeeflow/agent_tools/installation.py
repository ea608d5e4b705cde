"""The tool that says what this installation can do."""

import sysconfig
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from yeeflow.schemas.wire import SCHEMA_VERSION
from yeeflow.solver import about

MISSING_PHYSICS = (
    "adjoint gradients",
    "nonlinear media",
    "magnetic media",
    "gain media",
    "cylindrical coordinates",
)


class SolverFacts(BaseModel):
    found: bool
    path: str
    version: str
    git_sha: str | None = None
    gpu_available: bool
    gpu_platform: str | None
    openmp: bool = False  # Taichi has threads of its own
    devices: list[str]
    features: list[str]
    feature_drift: list[str]
    error: str | None


class DeviceFacts(BaseModel):
    selector: str
    available: bool
    note: str


class Safety(BaseModel):
    spends_money: bool = False
    network: bool = False
    cloud_submission: bool = False


class Capabilities(BaseModel):
    contract: Literal["photonhub.capabilities/1"] = "photonhub.capabilities/1"
    sdk_version: str
    schema_version: str
    schema_major: int = 1
    solver: SolverFacts
    devices: list[DeviceFacts]
    backends: list[DeviceFacts]
    cpu_only_features: list[dict[str, str]] = []
    pinned_features: list[str]
    missing_physics: list[str]
    safety: Safety = Safety()


def capabilities() -> Capabilities:
    """The devices that work here, the solver's features, and the physics that it lacks."""
    probed, platform = about.devices(), about.gpu_platform()
    backends = [_facts(device) for device in probed]
    gpu_note = f"Runs on {platform}." if platform else "No GPU was found."
    return Capabilities(
        sdk_version=about.version(),
        schema_version=SCHEMA_VERSION,
        solver=SolverFacts(
            found=bool(probed),
            path=str(Path(sysconfig.get_path("scripts"), "yeeflow-solver")),
            version=about.version(),
            gpu_available=platform is not None,
            gpu_platform=platform,
            devices=[device["name"] for device in probed if device["real_gpu"]],
            features=sorted(about.FEATURES),
            feature_drift=sorted({*about.FEATURES} ^ {*about.PINNED_FEATURES}),
            error=None
            if probed
            else "The probe failed: `python -m yeeflow.solver.probe` says why.",
        ),
        devices=[
            backends[0]
            if probed
            else DeviceFacts(selector="cpu", available=False, note="Unknown."),
            DeviceFacts(selector="gpu", available=platform is not None, note=gpu_note),
        ],
        backends=backends,
        pinned_features=sorted(about.PINNED_FEATURES),
        missing_physics=list(MISSING_PHYSICS),
    )


def _facts(device: dict[str, Any]) -> DeviceFacts:
    note = device["name"] or "Not found."
    if device["available"] and device["selector"] != "cpu" and not device["real_gpu"]:
        note += ", which emulates a GPU and is slower than cpu"
    return DeviceFacts(selector=device["selector"], available=device["available"], note=note)
