"""The `preflight` stage: solved modes still belong to their scene, and ports are usable."""

import hashlib
import json
import math
from collections.abc import Iterator
from typing import Any

from yeeflow.schemas.canonical import canonical_document
from yeeflow.schemas.grid import Grid
from yeeflow.schemas.issues import Issue, issue
from yeeflow.schemas.wire import ModePort, ModeSource, Simulation
from yeeflow.schemas.wire.port_rules import is_downstream, port_normal, ports_of, quarter_plane_um

MAX_WINDOW_CELLS = 50_000
MAX_PORT_FREQUENCIES = 1024
MAX_PORT_SAMPLES = 20_000_000


def preflight_issues(sim: Simulation) -> list[Issue]:
    issues = []
    if stale := list(_stale_sources(sim)):
        names = ", ".join(f"sources[{i}]" for i in stale[:10])
        message = f"The mode of {names} was solved for another scene: its input_sha256 differs."
        issues.append(issue("mode-source-stale", message))
    if problem := next(_port_problems(sim), None):
        issues.append(issue("modal-port-not-ready", problem))
    return issues


def _stale_sources(sim: Simulation) -> Iterator[int]:
    scene = None
    for i, source in enumerate(sim.sources):
        if source.type == "mode_source" and source.mode_solve:
            scene = scene or _scene_text(sim)
            if _digest(scene, source) != source.mode_solve.input_sha256:
                yield i


def _compact(value: dict[str, Any]) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def _scene_text(sim: Simulation) -> str:
    document = canonical_document(sim.model_copy(update={"sources": (), "monitors": ()}))
    for structure in document["structures"]:
        structure.pop("name", None)
    keys = ("size_um", "grid", "background", "structures", "boundaries")
    return _compact({key: document[key] for key in keys} | {"symmetry": sim.symmetry})


def _digest(scene_text: str, source: ModeSource) -> str:
    assert source.mode_solve is not None
    recipe = source.mode_solve.model_dump(exclude={"input_sha256"})
    timing = {"freq0_hz", "fwidth_hz"} if source.mode_solve.num_freqs > 1 else {"freq0_hz"}
    launch = source.model_dump(include={"axis", "position_um", "direction"})
    launch["source_time"] = source.source_time.model_dump(include=timing)
    text = (
        f'{{"fingerprint_version":3,"mode_solve":{_compact(recipe)},'
        f'"simulation":{scene_text},"source":{_compact(launch)}}}'
    )
    return hashlib.sha256(text.encode()).hexdigest()


def _window_cells(port: ModePort) -> int:
    counts = (min(size / port.dl_um, MAX_PORT_SAMPLES) for size in port.size_um)
    return math.prod(max(3, round(count) + 1) for count in counts)


def _port_problems(sim: Simulation) -> Iterator[str]:
    ports = ports_of(sim)
    if not ports:
        return
    driven = [(monitor, port) for monitor, port in ports if port.source_index is not None]
    if not driven:
        yield "No mode_port has a source_index, so none is driven."
        return
    monitor, port = driven[0]
    source = sim.sources[0]
    if port.source_index != 0 or source.type != "mode_source":
        yield f"Port {monitor.name} is driven by sources[{port.source_index}], not by sources[0]."
        return
    if any(other.freqs_hz != monitor.freqs_hz for other, _ in ports):
        yield f"Every port must list the same freqs_hz as {monitor.name}."
    if not source.amplitude or any(other.amplitude for other in sim.sources[1:]):
        yield "sources[0] must be the only source with a nonzero amplitude."
    normal = port_normal(monitor)
    axis = Grid.of(sim).axes[normal]
    planes = [quarter_plane_um(axis, p) for p in (monitor.center_um[normal], source.position_um)]
    if not is_downstream(source, planes[0] - planes[1]):
        yield f"Port {monitor.name} must lie at least a cell downstream of its source."
    windows = [_window_cells(port) for _, port in ports]
    for (other, port), cells in zip(ports, windows, strict=True):
        if cells > MAX_WINDOW_CELLS:
            yield f"The window of {other.name} has {cells} cells; the limit is {MAX_WINDOW_CELLS}."
        if port.trials >= 2 * cells - 1:
            yield f"The window of {other.name} has too few cells ({cells}) for {port.trials} modes."
    frequencies = len(monitor.freqs_hz)
    if (total := frequencies * len(ports)) > MAX_PORT_FREQUENCIES:
        yield f"The ports have {total} frequencies in all; the limit is {MAX_PORT_FREQUENCIES}."
    if (total := frequencies * sum(windows)) > MAX_PORT_SAMPLES:
        yield f"The ports have {total} cells × frequencies; the limit is {MAX_PORT_SAMPLES}."
