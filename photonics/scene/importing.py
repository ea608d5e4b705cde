"""A Scene written for one cell of a layout file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from yeeflow.photonics.gds import Drawing, DrawnPort, StackLayer, read_layout
from yeeflow.photonics.materials import index_at
from yeeflow.photonics.scene.loading import construct_scene
from yeeflow.photonics.scene.model import Scene
from yeeflow.photonics.user_files import FilePath
from yeeflow.schemas.issues import Issue, issue

# Pins, text, outlines and floor plans, in the layer maps of gdsfactory and SiEPIC.
NOT_MATERIAL = {(1, 10), (1, 11), (1, 12), (10, 0), (64, 0), (66, 0), (68, 0), (81, 0), (99, 0)}
DIRECTIONS = ("+x", "+y", "-x", "-y")


@dataclass(frozen=True)
class Imported:
    scene: Scene
    drawing: Drawing
    ports: tuple[DrawnPort, ...]
    issues: list[Issue]


def import_layout(
    path: FilePath,
    cell: str | None,
    stack: Sequence[StackLayer],
    background: str | float,
    band_um: tuple[float, float],
) -> Imported:
    drawing = read_layout(path, cell, stack)
    for material in (background, *(level.material for level in stack)):
        if isinstance(material, str) and material != "pec":
            index_at(material, sum(band_um) / 2)
    low, high = sorted(band_um)
    chip = {"name": "chip", "type": "gds", "file": str(path), "cell": drawing.cell}
    document: dict[str, Any] = {
        "band": {"from": _um(low), "to": _um(high)} if low < high else _um(low),
        "background": background,
        "objects": [chip | {"layers": [_layer(level) for level in stack]}],
    }
    issues, ports = list(drawing.issues), drawing.ports
    if not ports and (ports := drawing.open_ends()):
        document["ports"] = [_port(port, stack) for port in ports]
        message = f"The file marks no ports, so {len(ports)} guide ends on its edge were taken."
        issues.append(issue("gds-ports-guessed", message))
    if left_out := [list(each) for each in drawing.unused_layers if each not in NOT_MATERIAL]:
        message = f"The stack leaves out the shapes on layers {left_out[:30]}."
        issues.append(issue("gds-layers-unused", message))
    return Imported(construct_scene(document), drawing, ports, issues)


def _layer(level: StackLayer) -> dict[str, Any]:
    written = {
        "name": level.name,
        "layer": level.layer,
        "material": level.material,
        "z": [_um(z) for z in level.z_um],
        "sidewall": level.sidewall_deg and f"{level.sidewall_deg} deg",
        "minus": level.minus,
        "etches": [{"layer": etch.layer, "depth": _um(etch.depth_um)} for etch in level.etches],
    }
    return {key: value for key, value in written.items() if value or key in ("name", "material")}


def _port(port: DrawnPort, stack: Sequence[StackLayer]) -> dict[str, Any]:
    middle_um = next(sum(level.z_um) / 2 for level in stack if level.name == port.layer)
    return {
        "name": port.name,
        "center": [_um(each) for each in (*port.center_um, middle_um)],
        "outward": DIRECTIONS[round(port.angle_deg / 90) % 4],
    }


def _um(length_um: float) -> str:
    return f"{length_um:.10g} um"
