"""Strict JSON within stated limits, with the place of each fault."""

import json
import re
from typing import Any

from yeeflow.schemas import limits
from yeeflow.schemas.issues import Issue, issue, rejection

_KEY_OR_BRACE = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}]')


class _RepeatedKeyError(Exception):
    pass


def parse_object(data: bytes) -> dict[str, Any]:
    """The JSON object in `data`. Raises YeeflowError `spec-rejected`."""
    _check_counts(data)
    try:
        document = json.loads(data, object_pairs_hook=_without_repeats)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        found = issue("spec-unreadable", f"The text is not valid {error.encoding} at line {line}.")
    except json.JSONDecodeError as error:
        found = _not_json(error)
    except _RepeatedKeyError:
        found = _not_json(_first_repeat(data.decode(json.detect_encoding(data), "replace")))
    except RecursionError:
        found = issue("spec-too-large", "The JSON nests hundreds of levels deep; specs need 7.")
    except ValueError:
        found = issue("spec-too-large", "The JSON holds an integer of thousands of digits.")
    else:
        if isinstance(document, dict):
            return document
        found = issue("spec-not-json", "The JSON is not an object.", "Write one object: {...}.")
    raise rejection([found])


def check_limit(what: str, count: int, limit: int) -> None:
    if count > limit:
        message = f"The spec has {count:,} {what}; the limit is {limit:,}."
        raise rejection([issue("spec-too-large", message, detail={"limit": limit})])


def _check_counts(data: bytes) -> None:
    """Counting marks bounds the parser's time and memory before it starts."""
    check_limit("bytes", len(data), limits.MAX_SPEC_BYTES)
    check_limit("objects", data.count(b"{"), limits.MAX_JSON_OBJECTS)
    check_limit("arrays", data.count(b"["), limits.MAX_JSON_ARRAYS)
    check_limit("keys", data.count(b":"), limits.MAX_JSON_KEYS)
    check_limit("values", data.count(b","), limits.MAX_JSON_VALUES)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    check_limit("keys in one object", len(pairs), limits.MAX_OBJECT_KEYS)
    members = dict(pairs)
    if len(members) < len(pairs):
        raise _RepeatedKeyError
    return members


def _first_repeat(text: str) -> json.JSONDecodeError:
    """The parser's hook is not told where it is, so a second pass finds the place."""
    open_objects: list[set[str]] = []
    for token in _KEY_OR_BRACE.finditer(text):
        if token[0] == "{":
            open_objects.append(set())
        elif token[0] == "}":
            open_objects.pop()
        elif token[2]:
            key = json.loads(token[1])
            if key in open_objects[-1]:
                return json.JSONDecodeError(f"Repeated key {token[1][:80]}", text, token.start())
            open_objects[-1].add(key)
    return json.JSONDecodeError("Repeated key", text, 0)


def _not_json(error: json.JSONDecodeError) -> Issue:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 40]
    cause = error.msg
    if after.startswith(("//", "/*", "#")):
        cause = "JSON has no comments"
    elif before.endswith(",") and after.startswith(("}", "]")):
        cause = "JSON allows no trailing comma before this bracket"
    return issue(
        "spec-not-json",
        f"{cause}: line {error.lineno}, column {error.colno}, at {after!r}.",
        detail={"line": error.lineno, "column": error.colno},
    )
