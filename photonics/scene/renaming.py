"""Carries a new name into every place of a Scene's document that refers to the old one."""

import re
from collections.abc import Iterator
from typing import Any

Document = dict[str, Any]
# Keys whose text is a name or a choice, and never arithmetic.
_WORDS = {
    *("name", "type", "at", "port", "mode", "modes", "file", "table", "unit", "cell", "fields"),
    *("axis", "axes", "toward", "direction", "outward", "polarization", "description"),
    *("boundaries", "mirrors", "port_symmetries", "effective_index", "medium"),
}


def follow_object(document: Document, old: object, new: str) -> None:
    for port in _dicts(document.get("ports")):
        owner, _, end = str(port.get("at")).rpartition(".")
        if owner == old:
            port["at"] = f"{new}.{end}"


def follow_parameter(document: Document, old: str, new: str) -> None:
    document.update(_with_parameter(document, old, new))


def follow_port(document: Document, old: object, new: str) -> None:
    for source in _dicts(document.get("sources")):
        if "port" in source and source["port"] == old:
            source["port"] = new
    for swap in _dicts(document.get("port_symmetries")):
        pairs = {(new if a == old else a): (new if b == old else b) for a, b in swap.items()}
        swap.clear()
        swap.update(pairs)


def follow_material(document: Document, old: str, new: str) -> None:
    for holder, key in _uses(document, old, new):
        holder[key] = new


def names_a_material(document: Document, name: str, but_for: str) -> bool:
    """If so, a material or parameter that took the name would take that material's place."""
    return any(_uses(document, name, but_for))


def _uses(node: Document, name: str, but_for: str) -> Iterator[tuple[Document, str]]:
    """Where a material is named, outside the definition of `but_for`."""
    holders = [(node, "material"), (node, "background")]
    if isinstance(defined := node.get("materials"), dict):
        holders += [(defined, each) for each in defined if each != but_for]
    yield from (
        (holder, key) for holder, key in holders if holder.get(key) in (name, {"name": name})
    )
    for child in _dicts(node.get("objects")) + _dicts(node.get("layers")):
        yield from _uses(child, name, but_for)


def _with_parameter(node: Any, old: str, new: str, words: bool = True) -> Any:
    if isinstance(node, str):
        return re.sub(rf"(?<![\w.]){re.escape(old)}(?!\w)", lambda _: new, node)
    if isinstance(node, list):
        return [_with_parameter(item, old, new) for item in node]
    if not isinstance(node, dict):
        return node
    is_word = {key for key in node if words and key in _WORDS and (key != "cell" or "file" in node)}
    return {
        key: value if key in is_word else _with_parameter(value, old, new, key != "parameters")
        for key, value in node.items()
    }


def _dicts(items: object) -> list[Document]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
