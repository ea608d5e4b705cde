"""The wire format as frozen pydantic models. docs/spec-format.md describes it."""

from yeeflow.schemas.wire.domain import (
    Boundaries,
    GradedMesh,
    GradedMeshAxis,
    Mesh,
    RunSpec,
    UniformMesh,
)
from yeeflow.schemas.wire.geometry import Box, Cylinder, Geometry, Polygon, Sphere
from yeeflow.schemas.wire.media import (
    Background,
    DrudePole,
    LorentzPole,
    Medium,
    PermittivityArray,
    Structure,
)
from yeeflow.schemas.wire.monitors import (
    Apodization,
    ModePort,
    Monitor,
    PortMode,
    PortPlane,
    PowerMonitor,
    ProfileMonitor,
    SnapshotMonitor,
    TimeMonitor,
)
from yeeflow.schemas.wire.simulation import SCHEMA_MAJOR, SCHEMA_VERSION, Simulation
from yeeflow.schemas.wire.sources import (
    ModeSolveProvenance,
    ModeSource,
    PlaneWave,
    PointDipole,
    Source,
    TfsfBox,
)
from yeeflow.schemas.wire.waveforms import CW, GaussianPulse, SourceTime

__all__ = [
    "CW",
    "SCHEMA_MAJOR",
    "SCHEMA_VERSION",
    "Apodization",
    "Background",
    "Boundaries",
    "Box",
    "Cylinder",
    "DrudePole",
    "GaussianPulse",
    "Geometry",
    "GradedMesh",
    "GradedMeshAxis",
    "LorentzPole",
    "Medium",
    "Mesh",
    "ModePort",
    "ModeSolveProvenance",
    "ModeSource",
    "Monitor",
    "PermittivityArray",
    "PlaneWave",
    "PointDipole",
    "Polygon",
    "PortMode",
    "PortPlane",
    "PowerMonitor",
    "ProfileMonitor",
    "RunSpec",
    "Simulation",
    "SnapshotMonitor",
    "Source",
    "SourceTime",
    "Sphere",
    "Structure",
    "TfsfBox",
    "TimeMonitor",
    "UniformMesh",
]
