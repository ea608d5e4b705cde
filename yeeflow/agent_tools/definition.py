"""What a tool's signature and docstring say: its description, schemas and argument checks."""

import difflib
import functools
import importlib
import inspect
import re
import typing
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from yeeflow.agent_tools import TOOLS, Tool
from yeeflow.schemas.file_root import require_allowed
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.json_schema import WithoutFieldTitles
from yeeflow.schemas.json_text import check_argument_size

PATH_ARGUMENT = re.compile(r"path|compare|\w+_(path|dir)")
SELF_CHECKED = ("spec", "metric", "metrics")  # their loaders give better messages


class Definition:
    def __init__(self, tool: Tool) -> None:
        self.tool = tool
        module = importlib.import_module(f"yeeflow.agent_tools.{tool.module}")
        self._function: Callable[..., BaseModel] = getattr(module, tool.name)
        self.description = inspect.getdoc(self._function) or ""
        hints = typing.get_type_hints(self._function, include_extras=True)
        self.answer: type[BaseModel] = hints["return"]
        fields: dict[str, Any] = {
            name: (hints[name], ... if each.default is each.empty else each.default)
            for name, each in inspect.signature(self._function).parameters.items()
        }
        config = ConfigDict(extra="forbid", allow_inf_nan=False)
        self.arguments: type[BaseModel] = create_model(tool.name, __config__=config, **fields)

    def input_schema(self) -> dict[str, Any]:
        return self.arguments.model_json_schema(schema_generator=WithoutFieldTitles)

    def output_schema(self) -> dict[str, Any]:
        return self.answer.model_json_schema(
            mode="serialization", schema_generator=WithoutFieldTitles
        )

    def annotations(self) -> dict[str, bool]:
        """Read-only tools may still put an answer that is too long in yeeflow's own cache."""
        return {
            "readOnlyHint": self.tool.read_only,
            "destructiveHint": self.tool.name == "cancel_run",
            "openWorldHint": False,
        }

    def check(self, arguments: Mapping[str, Any]) -> BaseModel:
        try:
            return self.arguments.model_validate(arguments)
        except ValidationError as error:
            raise self._refusal(error) from None

    def call(self, arguments: Mapping[str, Any]) -> BaseModel:
        for name in arguments.keys() - {"spec"}:
            check_argument_size(name, arguments[name])
        checked = self.check(arguments)
        for name, value in checked:
            for path in _paths_in(name, value):
                require_allowed(path)
        return self._function(**dict(checked))

    @functools.cached_property
    def for_python(self) -> Callable[..., BaseModel]:
        """The function itself, which takes more than JSON can hold, such as a Scene or a Path.

        Numbers and texts are checked as a client's are, and the rest if it trips over them.
        """

        @functools.wraps(self._function)
        def tool(*args: Any, **kwargs: Any) -> BaseModel:
            given = inspect.signature(self._function).bind(*args, **kwargs).arguments
            given |= {
                name: self._checked_alone(name, value)
                for name, value in given.items()
                if isinstance(value, str | int | float) and name not in SELF_CHECKED
            }
            try:
                return self._function(**given)
            except (TypeError, ValueError, AttributeError, LookupError):
                self.check({name: _as_json(name, value) for name, value in given.items()})
                raise

        return tool

    def _checked_alone(self, name: str, value: object) -> object:
        holder = self.arguments.model_construct()
        try:
            self.arguments.__pydantic_validator__.validate_assignment(holder, name, value)
        except ValidationError as error:
            raise self._refusal(error) from None
        return getattr(holder, name)

    def _refusal(self, error: ValidationError) -> YeeflowError:
        # A misspelt name also makes the right one missing: the misspelling is the cause.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        name, known = str(first["loc"][0])[:80], list(self.arguments.model_fields)
        place = ".".join(map(str, first["loc"]))[:200]
        if first["type"] == "extra_forbidden" and len(first["loc"]) == 1:
            message = f"{self.tool.name} has no argument {name!r}."
            fix = f"Its arguments are: {', '.join(known) or 'none'}."
            if close := difflib.get_close_matches(name, known, 1):
                fix = f"Did you mean {close[0]!r}? {fix}"
        elif first["type"] == "missing":
            message, fix = f"{self.tool.name} needs the argument {place!r}.", "Add it."
        else:
            message = f"{place} is {first['input']!r:.200}: {first['msg']}."
            fix = self.arguments.model_fields[name].description or "Correct it."
        return YeeflowError("invalid-argument", message, fix, path=name)


def _as_json(name: str, value: object) -> object:
    """A stand-in for what only Python can pass."""
    if name in SELF_CHECKED and value is not None:
        return ""
    return str(value) if isinstance(value, Path) else value


def _paths_in(name: str, value: object) -> list[str | Path]:
    """Specs and the files that they name are checked where they are opened."""
    if not PATH_ARGUMENT.fullmatch(name):
        return []
    values = value if isinstance(value, list | tuple) else [value]
    return [each for each in values if isinstance(each, str | Path)]


@functools.cache
def define(name: str) -> Definition:
    return Definition(TOOLS[name])
