"""An FDTD solver for photonics, with error bars.

Every layer is imported through this package, so its names load on first use.
"""

import importlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from yeeflow import agent_tools, convergence, flows
    from yeeflow.api import run, smatrix
    from yeeflow.photonics.scene.loading import load_scene
    from yeeflow.photonics.scene.model import Scene
    from yeeflow.results.result import Result, open_result
    from yeeflow.schemas.issues import YeeflowError
    from yeeflow.schemas.spec import load_simulation
    from yeeflow.schemas.wire import Simulation
    from yeeflow.study_api import converge
    from yeeflow.sweep_api import open_sweep, sweep

__all__ = [
    "Result",
    "Scene",
    "Simulation",
    "YeeflowError",
    "agent_tools",
    "converge",
    "convergence",
    "flows",
    "load_scene",
    "load_simulation",
    "open_result",
    "open_sweep",
    "run",
    "smatrix",
    "sweep",
]

# Python started in a clone finds this folder before any installed copy. The layers lie beside it.
if (_clone := Path(__file__).parents[1]).joinpath("solver", "kernels").is_dir():
    __path__ = [*__path__, str(_clone)]

_PACKAGES = ("agent_tools", "convergence", "flows")
_MODULES = {
    "Result": "yeeflow.results.result",
    "Scene": "yeeflow.photonics.scene.model",
    "Simulation": "yeeflow.schemas.wire",
    "YeeflowError": "yeeflow.schemas.issues",
    "converge": "yeeflow.study_api",
    "load_scene": "yeeflow.photonics.scene.loading",
    "load_simulation": "yeeflow.schemas.spec",
    "open_result": "yeeflow.results.result",
    "open_sweep": "yeeflow.sweep_api",
    "run": "yeeflow.api",
    "smatrix": "yeeflow.api",
    "sweep": "yeeflow.sweep_api",
}


def __getattr__(name: str) -> Any:
    if name in _PACKAGES:
        return importlib.import_module(f"{__name__}.{name}")
    if name in _MODULES:
        return getattr(importlib.import_module(_MODULES[name]), name)
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version(__name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
