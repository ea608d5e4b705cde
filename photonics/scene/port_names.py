"""What a Scene says of its ports by name: which one is driven, and which are alike."""

from yeeflow.photonics.scene.draft import Draft
from yeeflow.photonics.scene.ports import Placed
from yeeflow.photonics.scene.problems import choices, refused


def driven_port(draft: Draft, ports: list[Placed]) -> tuple[str, str] | None:
    sources = draft.scene.sources
    for i, source in enumerate(sources):
        if source.type != "port" and source.type != "gaussian_beam":
            continue
        if len(sources) > 1:
            problem = f"is a {source.type} source, which must be the only one"
            raise refused("scene-invalid", f"sources[{i}]", problem, "Run each source alone.")
        name = source.port if source.type == "port" else source.name
        port = _named(ports, name, f"sources[{i}].port")
        mode = (source.mode if source.type == "port" else None) or port.modes[0]
        if mode not in port.modes:
            problem = f"is {mode}, which the port {name} does not list"
            raise refused("unknown-name", f"sources[{i}].mode", problem, choices(mode, port.modes))
        return name, mode
    return (ports[0].name, ports[0].modes[0]) if ports and not sources else None


def symmetries_of(draft: Draft, ports: list[Placed]) -> tuple[dict[str, str], ...]:
    """A swap that is given one way round holds both ways."""
    found = []
    for i, given in enumerate(draft.scene.port_symmetries):
        path = f"port_symmetries[{i}]"
        for name in (*given, *given.values()):
            _named(ports, name, path)
        whole = {new: old for old, new in given.items()} | given
        if set(whole) != set(whole.values()):
            fix = "List swaps of two ports, or whole cycles."
            raise refused("scene-invalid", path, "sends two ports to one", fix)
        found.append(whole)
    return tuple(found)


def _named(ports: list[Placed], name: str, path: str) -> Placed:
    found = [port for port in ports if port.name == name]
    if len(found) != 1:
        problem = (
            f"names {name[:80]!r}, but {'two ports have' if found else 'no port has'} that name"
        )
        raise refused("unknown-name", path, problem, choices(name, [p.name for p in ports]))
    return found[0]
