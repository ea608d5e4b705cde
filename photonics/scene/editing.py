"""Batches of edits to a Scene's document, by the names of its parts."""

import copy
import importlib.resources
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from yeeflow.photonics.scene import renaming
from yeeflow.photonics.scene.problems import choices
from yeeflow.photonics.scene.renaming import Document
from yeeflow.schemas.issues import YeeflowError

Template = Literal[
    "waveguide",
    "coupler",
    "ring",
    "grating_coupler",
    "thin_film",
    "metasurface",
    "sphere",
    "cavity",
]
LISTS = ("objects", "ports", "sources", "monitors")
_LIST_KEYS = (*LISTS, "overrides", "port_symmetries", "etches", "omit")


class Edit(BaseModel):
    """target is a part's name, with keys after it: bus, bus.width, bus.segments[1].radius; or a
    path from the top: band, parameters.gap, ports.in, numerics.cells_per_wavelength.
    """

    model_config = ConfigDict(extra="forbid")

    op: Literal["add", "set", "rename", "delete"]
    target: str = Field(description="For add, a list or group: objects, ports, sources, monitors.")
    value: Any = Field(None, description="The new part, value or name.")


def template_document(name: Template) -> Document:
    file = importlib.resources.files("yeeflow.photonics.scene.templates") / f"{name}.json"
    return dict(json.loads(file.read_bytes()))


def edited(document: Document, edits: Sequence[Edit]) -> Document:
    """A copy, with the edits made in order. Nothing else is checked."""
    document = copy.deepcopy(document)
    for i, edit in enumerate(edits):
        try:
            _apply(document, edit)
        except _Refusal as refusal:
            problem, fix = refusal.args
            message = f"edits[{i}] cannot {edit.op} {edit.target[:200]!r}: {problem}."
            raise YeeflowError("invalid-argument", message, fix, path=f"edits[{i}]") from None
    return document


class _Refusal(Exception):
    """Its arguments are the problem and the fix."""


def _apply(document: Document, edit: Edit) -> None:
    if (edit.value is None) != (edit.op == "delete"):
        raise _Refusal("delete takes no value, and the others need one", "Correct value.")
    holder, key = _located(document, edit.target, create=edit.op in ("add", "set"))
    value = copy.deepcopy(edit.value)
    present = isinstance(key, int) or key in holder
    if edit.op == "set" or (edit.op == "add" and not present and key not in _LIST_KEYS):
        is_part = isinstance(key, int) and isinstance(holder[key], dict) and "name" in holder[key]
        if is_part and isinstance(value, dict):  # some of its keys, or all of another type
            same_type = value.get("type") in (None, holder[key].get("type"))
            value = (holder[key] if same_type else {"name": holder[key]["name"]}) | value
        holder[key] = value
    elif edit.op == "add":
        found = holder[key] if present else holder.setdefault(key, [])
        found = found.get("objects") if isinstance(found, dict) else found
        if not isinstance(found, list):
            raise _Refusal("it is there already, and is no list or group", "Use set.")
        found += value if isinstance(value, list) and key in LISTS else [value]
    elif not present:
        raise _Refusal("there is no such key", choices(str(key), holder))
    elif edit.op == "delete":
        del holder[key]
    elif not isinstance(value, str):
        raise _Refusal("a name is text", "Give the new name as value.")
    else:
        _rename(document, holder, key, value)


def _named(items: object) -> Iterator[tuple[list[Any], int, str]]:
    """Each named entry of a list, and of the groups within it."""
    for index, item in enumerate(items if isinstance(items, list) else ()):
        if isinstance(item, dict) and isinstance(items, list):
            if isinstance(item.get("name"), str):
                yield items, index, item["name"]
            yield from _named(item.get("objects"))


def _located(document: Document, target: str, create: bool) -> tuple[Any, Any]:
    """The container of the target, and its key or index there."""
    from yeeflow.photonics.scene.model import Scene

    first = re.split(r"[.\[]", target)[0]
    if first in Scene.model_fields or first in document:
        holder, key, rest = document, first, target[len(first) :]
    else:
        holder, key, rest = _by_name(
            [document.get(name) for name in LISTS], target, Scene.model_fields
        )
    while rest:
        if isinstance(holder, dict) and holder.get(key) is None:
            if not create:
                raise _Refusal(f"there is no {key}", choices(key, holder))
            holder[key] = [] if key in LISTS else {}
        holder = holder[key]
        step = re.match(r"\[(\d{1,9})\]|\.([^.\[]+)", rest)
        if step and step[1] and isinstance(holder, list) and int(step[1]) < len(holder):
            key, rest = int(step[1]), rest[step.end() :]
        elif step and step[2] and isinstance(holder, dict):
            key, rest = step[2], rest[step.end() :]
        elif step and step[2] and isinstance(holder, list):
            holder, key, rest = _by_name([holder], rest[1:], ())
        else:
            raise _Refusal(f"{key} has no part {rest[:80]}", "Set it as a whole.")
    return holder, key


def _by_name(lists: list[Any], target: str, others: Any) -> tuple[Any, Any, str]:
    """A name may hold dots, so the longest one that fits wins."""
    entries = [entry for items in lists for entry in _named(items)]
    fitting = [e for e in entries if re.match(rf"{re.escape(e[2])}($|[.\[])", target)]
    if not fitting:
        known = [*dict.fromkeys(entry[2] for entry in entries), *others]
        raise _Refusal("nothing has that name", choices(re.split(r"[.\[]", target)[0], known))
    items, index, name = max(fitting, key=lambda entry: len(entry[2]))
    if sum(entry[2] == name for entry in fitting) > 1:
        fix = f"Say which, as in ports.{name}, objects.{name} or objects[0]."
        raise _Refusal(f"several parts are named {name}", fix)
    return items, index, target[len(name) :]


def _rename(document: Document, holder: Any, key: Any, new: str) -> None:
    """Whatever referred to the old name follows it."""
    if isinstance(key, int) and isinstance(holder[key], dict):
        old, holder[key]["name"] = holder[key].get("name"), new
        if holder is document.get("ports"):
            renaming.follow_port(document, old, new)
        elif not any(holder is document.get(name) for name in ("sources", "monitors")):
            renaming.follow_object(document, old, new)
        return
    is_parameter = holder is document.get("parameters")
    if not (is_parameter or holder is document.get("materials")):
        raise _Refusal("only parts, parameters and materials have names", "Use set and delete.")
    if new in holder or renaming.names_a_material(document, new, key):
        raise _Refusal(f"{new[:80]} is taken", "Choose another name.")
    for name in list(holder):
        value = holder.pop(name)
        holder[new if name == key else name] = value
    if is_parameter:
        renaming.follow_parameter(document, key, new)
    else:
        renaming.follow_material(document, key, new)
