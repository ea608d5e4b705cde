"""Turns pydantic's errors into coded issues with a path, the value and a fix."""

import difflib
import reprlib
from collections.abc import Callable

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from yeeflow.schemas.issues import Issue, YeeflowError, abridged, issue, rejection
from yeeflow.schemas.wire.base import WireModel
from yeeflow.schemas.wire.domain import NO_DURATION

_MAX_ERRORS = 2000
_CONSTRAINTS = {
    *("greater_than", "greater_than_equal", "less_than", "less_than_equal"),
    *("finite_number", "too_short", "too_long", "value_error"),
}
_JSON_TYPES = {
    "tuple_type": "an array",
    "model_type": "an object",
    "model_attributes_type": "an object",
    "float_type": "a number",
    "int_type": "an integer",
    "bool_type": "true or false",
    "string_type": "a string",
}


def rejection_of(
    error: ValidationError, explain: Callable[[ErrorDetails], Issue | None]
) -> YeeflowError:
    found = filter(None, map(explain, error.errors(include_url=False)[:_MAX_ERRORS]))
    return rejection(abridged({(each.id, each.path): each for each in found}.values()))


def wire_rejection(error: ValidationError) -> YeeflowError:
    models = WireModel.__subclasses__()
    tags = {m.model_fields["type"].default for m in models if "type" in m.model_fields}
    return rejection_of(error, lambda details: issue_of(details, tags))


def path_of(parts: list[str | int]) -> str | None:
    text = "".join(f"[{p}]" if isinstance(p, int) else f".{p[:80]}" for p in parts)
    return text.removeprefix(".") or None


def issue_of(details: ErrorDetails, tags: set[str]) -> Issue | None:
    kind, value, context = details["type"], details["input"], details.get("ctx", {})
    # pydantic puts the tag of a union's member in the location.
    parts = [part for part in details["loc"] if part not in tags]
    if kind == "extra_forbidden":
        key = details["loc"][-1]
        path = path_of([*parts, key] if key in tags else parts)
        return issue("spec-unknown-field", f"{path} is not a known key.", _near(key), path=path)
    if kind == "too_short" and hasattr(value, "__len__") and len(value) >= context["min_length"]:
        return None  # only an echo of a bad entry, which has its own error
    if parts == ["run"] and (kind == "missing" or str(context.get("error")) == NO_DURATION):
        fix = 'Give one, such as "run": {"run_time_s": 1e-12}.'
        return issue("spec-constraint", f"Spec: {NO_DURATION}.", fix)
    if kind == "missing" and isinstance(parts[-1], int):
        message = f"{path_of(parts[:-1])} has too few entries: {reprlib.repr(value)}."
        return issue("spec-constraint", message, "Add the missing entry.", path=path_of(parts))
    if kind.startswith("union_tag"):
        parts.append("type")
    path = path_of(parts)
    if kind in ("missing", "union_tag_not_found"):
        return issue("spec-missing-field", f"{path} is required.", path=path)
    if kind in ("literal_error", "union_tag_invalid"):
        message = f"{path} cannot be {reprlib.repr(context.get('tag', value))}."
        fix = f"Use one of {context.get('expected') or context['expected_tags']}."
        return issue("spec-invalid-choice", message, fix, path=path)
    if kind in _JSON_TYPES:
        message = f"{path or 'The spec'} must be {_JSON_TYPES[kind]}, not {reprlib.repr(value)}."
        return issue("spec-wrong-type", message, f"Write {_JSON_TYPES[kind]} there.", path=path)
    rule = str(context.get("error", details["msg"])).replace(" after validation", "")
    rule = rule.replace("Tuple", "The array").replace("Input", "It")
    shown = f" is {reprlib.repr(value)}" if isinstance(value, str | int | float) else ""
    return issue(
        "spec-constraint" if kind in _CONSTRAINTS else "spec-invalid",
        f"{path or 'Spec'}{shown}: {rule[0].lower()}{rule[1:]}.",
        path=path,
    )


def _near(key: str | int) -> str | None:
    known = {name for model in WireModel.__subclasses__() for name in model.model_fields}
    close = difflib.get_close_matches(str(key)[:80], sorted(known - {key}), n=1, cutoff=0.7)
    return f"Remove it, or did you mean {close[0]}?" if close and key not in known else None
