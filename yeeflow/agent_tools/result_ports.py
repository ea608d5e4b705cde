"""The ports of a result, whether a Scene or a Simulation declared them."""

import contextlib
from typing import Any

from yeeflow.photonics.layout import Layout, layout_of
from yeeflow.results.result import Result
from yeeflow.schemas.grid import AXES
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.wire.port_rules import ports_of


def ports_in(result: Result) -> list[dict[str, Any]]:
    """Only a monitor's `mode_port` has a source_index; a port not recorded has no monitor."""
    if result.stored_spec.sim is None:
        return []
    layout = layout_of(result)
    sources = {monitor.name: port.source_index for monitor, port in ports_of(layout.simulation)}
    monitors = {name: name for name in sources}
    if len(layout.ports) > len(sources):
        monitors = _added_monitors(layout) | monitors
    listed = []
    for port in layout.ports:
        entry = result.entries.get(monitors.get(port.name, ""))
        modes = [("fibre", 0) if port.fibre else (mode[:2], int(mode[2:])) for mode in port.modes]
        families = {family for family, _ in modes}
        listed.append(
            {
                "name": port.name,
                "monitor_name": entry.name if entry else None,
                "axis": AXES[port.axis],
                "position_um": port.position_um + layout.origin_um[port.axis],
                "out_direction": port.outward,
                "polarization": families.pop() if len(families) == 1 else None,
                "mode_indices": sorted({index for _, index in modes}),
                "frequency_count": len(entry.freqs_hz) if entry else 0,
                "modes": [{"polarization": family, "mode_index": index} for family, index in modes],
                "source_index": sources.get(port.name),
            }
        )
    return listed


def _added_monitors(layout: Layout) -> dict[str, str]:
    """The names under which a run that drives a port records all of them."""
    from yeeflow.photonics.ports.channels import channels_of  # it loads SciPy

    with contextlib.suppress(YeeflowError):  # ports that cannot be driven
        return {channel.port.name: channel.monitor for channel in channels_of(layout)}
    return {}
