"""Each stage after `construct`, as a plain function that returns its issues."""

import re

from yeeflow.schemas.checks.advisories import advisory_issues
from yeeflow.schemas.checks.preflight import preflight_issues
from yeeflow.schemas.checks.runnable import runnable_issues
from yeeflow.schemas.grid import Grid, requested_cells
from yeeflow.schemas.issues import Issue, YeeflowError, issue
from yeeflow.schemas.wire import Simulation

__all__ = [
    "advisory_issues",
    "construction_issues",
    "device_issues",
    "preflight_issues",
    "require_device",
    "runnable_issues",
]

_DEVICE = re.compile(r"cpu|cuda|vulkan|auto|gpu(:all|:[0-9]+(,[0-9]+)*)?")


def construction_issues(sim: Simulation) -> list[Issue]:
    """The warnings of a `construct` stage that passed."""
    return [
        issue(
            "construction-warning",
            f"size_um gives {cells} cell(s) along {axis.name}. A {axis.boundary} axis has at least "
            f"{axis.n}, so it becomes {axis.length_um:.9g} µm long.",
        )
        for axis, size_um in zip(Grid.of(sim).axes, sim.size_um, strict=True)
        if not axis.graded
        and axis.n > 1
        and (cells := requested_cells(size_um, axis.dl_um)) < axis.n
    ]


def device_issues(device: str) -> list[Issue]:
    """Every feature works on every device, so only the selector's spelling can be at fault."""
    if isinstance(device, str) and _DEVICE.fullmatch(device):
        return []
    fix = "Use cpu, cuda, vulkan, gpu, gpu:N or auto."
    return [issue("invalid-argument", f"There is no device {device!r:.80}.", fix)]


def require_device(device: str) -> None:
    if found := device_issues(device):
        raise YeeflowError.of(*found)
