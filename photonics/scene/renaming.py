"""Carries a new name into every place of a Scene's document that refers to the old one."""

import re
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


def follow_material(node: Document, old: str, new: str) -> None:
    holders = [(node, "material"), (node, "background")]
    if isinstance(defined := node.get("materials"), dict):
        holders += [(defined, name) for name in defined if name != new]
    for holder, key in holders:
        if holder.get(key) in (old, {"name": old}):
            holder[key] = new
    for child in _dicts(node.get("objects")) + _dicts(node.get("layers")):
        follow_material(child, old, new)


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
