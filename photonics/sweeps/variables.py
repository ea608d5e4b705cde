"""What a sweep varies, in which units, and the spec at each of its points."""

import contextlib
import hashlib
import inspect
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from yeeflow.photonics.scene.loading import construct_scene
from yeeflow.photonics.scene.model import Scene
from yeeflow.photonics.scene.problems import Problem, choices
from yeeflow.photonics.scene.quantities import evaluate
from yeeflow.photonics.scene.recognition import AnySpec, load_spec
from yeeflow.photonics.scene.values import in_unit
from yeeflow.photonics.sweeps import paths
from yeeflow.photonics.sweeps.design import Point, Value
from yeeflow.schemas.canonical import digest
from yeeflow.schemas.issues import YeeflowError
from yeeflow.schemas.spec import construct, parse
from yeeflow.schemas.wire import Simulation

Builder = Callable[..., AnySpec]
Subject = Scene | Simulation | Builder

_UNIT_OF_TEXT = re.compile(r"\s*[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?\s*([a-zA-Zµμ°/]+)\s*")
_UNIT_OF_KEY = {"_per_um": "rad/um", "_per_m": "", "_um": "um", "_hz": "Hz", "_s": "s"}


def in_units(name: str, value: Value, unit: str) -> Value:
    """A number in `unit`, which is also the unit of a bare number. Without a unit, text stays."""
    number: Value | None = value
    if isinstance(value, str) and unit:
        number = None
        with contextlib.suppress(Problem):
            number = in_unit(evaluate(value), unit)
    if number is None or not (isinstance(number, str) or abs(number) < 1e100):
        message = f"{name} cannot be {value!r:.100}."
        fix = f'Give a number in {unit}, or text such as "1 {unit}".' if unit else "Give a number."
        raise YeeflowError("invalid-argument", message, fix, path=name)
    return number


@dataclass(frozen=True)
class Family:
    """A spec or a builder, with the unit of each name that varies."""

    subject: Subject
    units: dict[str, str]
    places: dict[str, paths.Steps]

    @classmethod
    def of(cls, spec: AnySpec | Subject, examples: Mapping[str, Value]) -> "Family":
        """`examples` has one value for each name: a path of a Scene takes its unit from that."""
        if callable(spec):
            _check_signature(spec, examples)
            return cls(spec, dict.fromkeys(examples, ""), {})
        subject = load_spec(spec)
        document, units, places = _document(subject), {}, {}
        parameters = subject.parameters if isinstance(subject, Scene) else {}
        for name, example in examples.items():
            if name not in (*parameters, *type(subject).model_fields) and name.isidentifier():
                kind = "parameter of the Scene" if parameters else "key of the spec"
                fix = f"{choices(name, parameters or document)} A path like a[0].b works too."
                message = f"vary: {name[:80]} is no {kind}."
                raise YeeflowError("invalid-argument", message, fix, path="vary")
            path = f"parameters.{name}" if name in parameters else name
            places[name], present = paths.find(document, path)
            units[name] = _unit(subject, places[name], present, example)
        if len(set(places.values())) < len(places):
            message = f"vary names one place twice, among {list(places)}."
            raise YeeflowError("invalid-argument", message, "Keep one of them.", path="vary")
        return cls(subject, units, places)

    @property
    def identity(self) -> str:
        if isinstance(self.subject, Scene):
            return hashlib.sha256(self.subject.text().encode()).hexdigest()
        if isinstance(self.subject, Simulation):
            return digest(self.subject)
        return f"function {getattr(self.subject, '__name__', type(self.subject).__name__)}"

    @property
    def moves_shapes(self) -> bool:
        return any("geometry" in steps for steps in self.places.values())

    def at(self, point: Point) -> Scene | Simulation:
        if callable(self.subject):
            return load_spec(_built(self.subject, point))
        document, is_scene = _document(self.subject), isinstance(self.subject, Scene)
        for name, value in point.items():
            if isinstance(value, float) and value.is_integer() and math.fabs(value) < 2**31:
                value = int(value)  # a count takes no decimal point
            written = f"{value} {self.units[name]}" if is_scene and self.units[name] else value
            document = paths.replaced(document, self.places[name], written)
        return construct_scene(document) if is_scene else construct(document)


def _document(subject: Scene | Simulation) -> Mapping[str, Any]:
    if isinstance(subject, Scene):
        return {"numerics": {}} | subject.document
    return {"background": {}, "boundaries": {}, **parse(subject)}


def _unit(subject: Scene | Simulation, steps: paths.Steps, present: Any, example: Value) -> str:
    if isinstance(subject, Simulation):
        key = [step for step in steps if isinstance(step, str)][-1]
        return next((unit for ending, unit in _UNIT_OF_KEY.items() if key.endswith(ending)), "")
    if steps[0] == "parameters" and present is not None:
        return subject.parameter(str(steps[1]))[1]
    found = _UNIT_OF_TEXT.fullmatch(str(present)) or _UNIT_OF_TEXT.fullmatch(str(example))
    return found[1] if found else ""


def _check_signature(builder: Builder, examples: Mapping[str, Value]) -> None:
    try:
        inspect.signature(builder).bind(**examples)
    except TypeError as error:
        message = f"The builder does not take the names in vary: {error}."
        raise YeeflowError("invalid-argument", message, "Make them match.", path="vary") from None


def _built(builder: Builder, point: Point) -> AnySpec:
    try:
        return builder(**point)
    except YeeflowError:
        raise
    except Exception as error:
        message = f"The builder raised {type(error).__name__}: {str(error)[:300]}"
        raise YeeflowError("invalid-argument", message, "Correct the function.") from error
