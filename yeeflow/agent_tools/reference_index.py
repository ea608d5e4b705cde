"""Everything that has a name a model might have to guess, built from its own definition; and the
sections of the manual.
"""

import functools
import importlib.resources
import json
import re
from collections.abc import Iterator
from typing import Any, Literal, get_args

from pydantic import BaseModel

from yeeflow.agent_tools import TOOLS
from yeeflow.agent_tools.definition import define
from yeeflow.agent_tools.examples import EXAMPLES
from yeeflow.agent_tools.installation import MISSING_PHYSICS
from yeeflow.photonics.materials import library
from yeeflow.photonics.materials.defaults import DEFAULTS
from yeeflow.schemas.catalogue import CATALOGUE

Kind = Literal["field", "tool", "issue", "material", "example", "limit", "manual"]

# The first two repeat other entries, and the last is for contributors.
_SKIPPED_PAGES = ("tools.md", "issue-codes.md", "code.md")


class Entry(BaseModel):
    kind: Kind
    name: str
    text: str


@functools.cache
def entries() -> tuple[Entry, ...]:
    """Where matches are equal, the earlier wins."""
    return (*_tools(), *_examples(), *_fields(), *_codes(), *_limits(), *_manual(), *_materials())


def _tools() -> Iterator[Entry]:
    for name in TOOLS:
        definition = define(name)
        arguments = ", ".join(definition.arguments.model_fields) or "none"
        text = f"{definition.description} Arguments: {arguments}."
        yield _entry("tool", name, f"{text} Example: {json.dumps(EXAMPLES[name])}")


def _examples() -> Iterator[Entry]:
    from yeeflow.photonics.scene.editing import Template, template_document

    for name in get_args(Template):
        scene = json.dumps(template_document(name), ensure_ascii=False)
        yield _entry("example", name, f'edit_scene(template="{name}") writes {scene}')


def _fields() -> Iterator[Entry]:
    from yeeflow.photonics.metrics.json_schema import metric_schema_text
    from yeeflow.photonics.scene.json_schema import scene_schema_text
    from yeeflow.schemas.json_schema import described_schema

    for root, prefix, schema in (
        ("Scene", "Scene.", json.loads(scene_schema_text())),
        ("Metric", "Metric.", json.loads(metric_schema_text())),
        ("Simulation", "", described_schema()),
    ):
        parts = {root: schema} | {prefix + name: part for name, part in schema["$defs"].items()}
        for name, part in parts.items():
            keys = _keys(part)
            listed = f" Keys: {', '.join(keys)}." if keys else ""
            yield _entry("field", name, part.get("description", "") + listed)
            for key, value in keys.items():
                if key not in ("type", "kind"):
                    rule = {k: v for k, v in value.items() if k != "description"}
                    shown = json.dumps(rule, ensure_ascii=False).replace("#/$defs/", prefix)[:400]
                    yield _entry(
                        "field", f"{name}.{key}", f"{value.get('description', '')} {shown}"
                    )


def _keys(part: dict[str, Any]) -> dict[str, Any]:
    forms = [part, *part.get("anyOf", ())]
    return {key: value for form in forms for key, value in form.get("properties", {}).items()}


def _codes() -> Iterator[Entry]:
    for code in CATALOGUE.values():
        yield _entry("issue", code.id, f"{code.title} ({code.severity}). {code.fix}")


def _limits() -> Iterator[Entry]:
    for name in MISSING_PHYSICS:
        yield _entry("limit", name, "yeeflow does not have this.")


def _manual() -> Iterator[Entry]:
    """Each section is named as a link to it is written, and keeps the lines of its tables."""
    for page in sorted(importlib.resources.files("yeeflow.docs").iterdir(), key=str):
        if page.name.endswith(".md") and page.name not in _SKIPPED_PAGES:
            whole = re.sub(r"<!--.*-->\n", "", page.read_text(encoding="utf-8"))
            opening, *sections = re.split(r"\n(?=##+ )", whole)
            headings = [section.partition("\n")[0].strip("# ") for section in sections]
            names = [
                f"{page.name}#" + re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
                for heading in headings
            ]
            yield Entry(kind="manual", name=page.name, text=opening.strip())
            for name, section in zip(names, sections, strict=True):
                if "\n" in (text := section.strip()):
                    yield Entry(kind="manual", name=name, text=text)


def _materials() -> Iterator[Entry]:
    for book, default in DEFAULTS.items():
        data = ", or else ".join(f"{book}/{page}" for page in default.pages)
        yield _entry(
            "material", book, f"{', '.join(default.aliases)}: {default.form}. Data: {data}."
        )
    for book in dict.fromkeys(key[1] for key in library.all_pages() if key[1] not in DEFAULTS):
        yield _entry("material", book, "find_material lists its data.")


def _entry(kind: Kind, name: str, text: str) -> Entry:
    return Entry(kind=kind, name=name, text=" ".join(text.split()))
