"""Prefect flows, to call directly or inside your own. Each is loaded on first use."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from yeeflow.flows.simulation import simulation_flow
    from yeeflow.flows.smatrix import smatrix_flow
    from yeeflow.flows.study import study_flow
    from yeeflow.flows.sweep import sweep_flow

__all__ = ["simulation_flow", "smatrix_flow", "study_flow", "sweep_flow"]

_MODULES = {
    "simulation_flow": "yeeflow.flows.simulation",
    "smatrix_flow": "yeeflow.flows.smatrix",
    "study_flow": "yeeflow.flows.study",
    "sweep_flow": "yeeflow.flows.sweep",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
