"""Strict JSON within stated limits, with the place of each fault."""

import io
import json
import re
from itertools import islice
from typing import Any

import jiter

from yeeflow.schemas import limits
from yeeflow.schemas.collector import collector_paused
from yeeflow.schemas.issues import Issue, YeeflowError, issue, rejection


def parse_object(data: bytes) -> dict[str, Any]:
    """The JSON object in `data`, within the limits. Raises YeeflowError `spec-rejected`."""
    # Counting marks bounds the parser's time and memory before it starts.
    objects, keys = data.count(b"{"), data.count(b":")
    check_limit("bytes", len(data), limits.MAX_SPEC_BYTES)
    check_limit("objects", objects, limits.MAX_JSON_OBJECTS)
    check_limit("arrays", data.count(b"["), limits.MAX_JSON_ARRAYS)
    check_limit("keys", keys, limits.MAX_JSON_KEYS)
    check_limit("keys in one object", keys // max(objects, 1), limits.MAX_OBJECT_KEYS)
    check_limit("values", data.count(b","), limits.MAX_JSON_VALUES)
    return parse_any_size(data)


@collector_paused()
def parse_any_size(data: bytes) -> dict[str, Any]:
    try:
        data = data.decode(json.detect_encoding(data)).encode()
        document = jiter.from_json(data, catch_duplicate_keys=True)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        found = issue("spec-unreadable", f"The text is not valid {error.encoding} at line {line}.")
    except ValueError as error:
        found = _fault(data, str(error))
    else:
        if isinstance(document, dict):
            return document
        found = issue("spec-not-json", "The JSON is not an object.", "Write one object: {...}.")
    raise rejection([found])


def check_limit(what: str, count: int, limit: int) -> None:
    if count > limit:
        message = f"The spec has {count:,} {what}; the limit is {limit:,}."
        raise rejection([issue("spec-too-large", message, detail={"limit": limit})])


def check_argument_size(name: str, value: object) -> None:
    """Pydantic lists every fault, and takes half a minute over a few million."""
    level, count, limit = [value], 0, limits.MAX_ARGUMENT_VALUES
    while holders := [each for each in level if isinstance(each, list | dict)]:
        if (count := count + sum(map(len, holders))) > limit:
            message = f"{name[:80]} holds over {limit:,} values, which is the limit."
            raise YeeflowError("invalid-argument", message, "Split the call.", path=name[:80])
        level = [x for each in holders for x in (each.values() if isinstance(each, dict) else each)]


def _fault(data: bytes, report: str) -> Issue:
    cause, _, place = report.rpartition(" at line ")
    line, byte = map(int, re.findall(r"\d+", place))
    text = next(islice(io.BytesIO(data), line - 1, None), b"")
    start = max(byte - 1, 0)
    if cause.startswith("recursion limit"):
        return issue("spec-too-large", f"The JSON nests over 200 levels deep, at line {line}.")
    if cause.startswith("number out of range"):
        return issue("spec-too-large", f"Line {line} holds an integer of thousands of digits.")
    if cause.startswith("Detected duplicate"):  # the parser points past the key's colon
        cause = "Repeated" + cause.removeprefix("Detected duplicate")[:90]
        start = max(text.rfind(b'"', 0, text.rfind(b'"', 0, start)), 0)
    elif text.startswith((b"//", b"/*", b"#"), start):
        cause = "JSON has no comments"
    elif cause == "trailing comma":
        cause = "JSON allows no trailing comma before this bracket"
    column = len(text[:start].decode(errors="ignore")) + 1
    shown = text[start : start + 40].decode(errors="ignore").rstrip()
    message = f"{cause[:1].upper()}{cause[1:]}: line {line}, column {column}, at {shown!r}."
    return issue("spec-not-json", message, detail={"line": line, "column": column})
