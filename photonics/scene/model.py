"""The root of a Scene."""

import copy
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    ModelWrapValidatorHandler,
    PrivateAttr,
    ValidationInfo,
    model_serializer,
    model_validator,
)

from yeeflow.photonics.scene.band import Band
from yeeflow.photonics.scene.files import anchored
from yeeflow.photonics.scene.material import Material
from yeeflow.photonics.scene.objects import Object
from yeeflow.photonics.scene.optics import Monitor, Port, Source
from yeeflow.photonics.scene.problems import Problem, choices, refused
from yeeflow.photonics.scene.quantities import (
    CONSTANTS,
    FUNCTIONS,
    NAME,
    NO_UNIT,
    ROOT_UNITS,
    Quantity,
)
from yeeflow.photonics.scene.settings import Boundaries, Domain, Mirrors, Numerics
from yeeflow.photonics.scene.size import check_document
from yeeflow.photonics.scene.values import SCOPE, SceneModel, Scope, WaveVector, in_unit
from yeeflow.schemas.constructor import LoadedModel
from yeeflow.schemas.wire.base import Array, InBatches, Text, distinct, require

Document = dict[str, Any]
_NUMBER_AND_UNIT = re.compile(
    r"\s*[-+]?[0-9.]++(?:[eE][-+]?[0-9]+)?+\s*([^\d\s+*/^-]*(?:/[cmuµμn]?m)?)\s*"
)


def _parameter_name(name: object) -> object:
    require(re.fullmatch(NAME, str(name)), "a name has letters, digits and _, and no digit first")
    require(name not in (*CONSTANTS, *FUNCTIONS), "that name is a constant's or a function's")
    return name


def _parameter_value(value: object) -> object:
    SCOPE.get().quantity(value)
    return value


class Scene(SceneModel, LoadedModel):
    """A device in physical terms, with a free origin and no mesh. Every length, angle, frequency
    and time is text with a unit, and may be arithmetic on the parameters: "w/2 + 20 nm".
    """

    format_version: Literal[1] = 1
    description: Annotated[str, Field(strict=True)] = ""
    dimensions: Literal[1, 2, 3] = Field(3, description="2 is the x-y plane, 1 the x axis.")
    parameters: dict[
        Annotated[str, BeforeValidator(_parameter_name)],
        Annotated[str | int | float, BeforeValidator(_parameter_value)],
    ] = Field(default_factory=dict)
    band: Band
    materials: dict[Text, Material] = Field(default_factory=dict, description="Your own names.")
    background: Material = Field(1, validate_default=True)
    objects: Annotated[tuple[Object, ...], InBatches] = Field(
        (), description="Where they overlap, the last one wins."
    )
    ports: Annotated[tuple[Port, ...], InBatches] = ()
    port_symmetries: Array[dict[Text, Text]] = Field(
        (), description='Swaps of ports that leave the device the same, as {"in": "out"}.'
    )
    sources: Annotated[tuple[Source, ...], InBatches] = ()
    monitors: Annotated[tuple[Monitor, ...], InBatches] = ()
    domain: Domain = Field(default_factory=Domain)
    boundaries: Boundaries = Field(default_factory=Boundaries)
    mirrors: Mirrors = Field(default_factory=Mirrors)
    bloch_vector: WaveVector | None = Field(
        None, description="In rad/um, along periodic axes and those that do not vary."
    )
    effective_index: Literal["TE", "TM"] | None = Field(
        None, description="Reduces a planar 3D device to 2D by this slab mode, for a first look."
    )
    numerics: Numerics = Field(default_factory=Numerics)

    _document: Document = PrivateAttr()
    _quantities: dict[str, Quantity] = PrivateAttr()  # of the parameters

    @staticmethod
    def _load(keys: Mapping[str, Any]) -> "Scene":
        from yeeflow.photonics.scene.loading import construct_scene

        return construct_scene(keys)

    @property
    def document(self) -> Document:
        """The Scene as it was written. The fields hold its values, in µm, Hz, s and radians."""
        return copy.deepcopy(self._document)

    def text(self) -> str:
        """JSON with one line for each object, port, source and monitor."""
        lines = []
        for key, value in ({"format_version": self.format_version} | self._document).items():
            text = json.dumps(value, ensure_ascii=False)
            if isinstance(value, list) and len(text) > 80:
                items = (json.dumps(item, ensure_ascii=False) for item in value)
                text = "[\n    " + ",\n    ".join(items) + "\n  ]"
            lines.append(f'  "{key}": {text}')
        return "{\n" + ",\n".join(lines) + "\n}\n"

    def changed(self, **keys: Any) -> "Scene":
        """A copy with these top-level keys replaced. Raises YeeflowError `spec-rejected`."""
        return self._load(self._document | keys)

    def adding(self, **lists: Sequence[Mapping[str, Any]]) -> "Scene":
        """A copy with more objects, ports, sources or monitors."""
        for key, more in lists.items():
            if isinstance(more, Mapping | str) or not isinstance(more, Iterable):
                raise refused("spec-wrong-type", key, f"is {more!r:.80}", "Give a list of them.")
        return self.changed(
            **{key: [*(self._document.get(key) or ()), *more] for key, more in lists.items()}
        )

    def with_parameters(self, values: Mapping[str, str | float]) -> "Scene":
        """A bare number takes the unit in which its parameter is declared."""
        if not hasattr(values, "items"):
            fix = 'Give names and values, such as {"gap": "150 nm"}.'
            raise refused("spec-wrong-type", "parameters", f"is {values!r:.80}", fix)
        parameters = dict(self._document.get("parameters") or {})
        for name, value in values.items():
            _, unit = self.parameter(name)
            parameters[name] = f"{value} {unit}" if unit and not isinstance(value, str) else value
        return self.changed(parameters=parameters)

    def parameter(self, name: str) -> tuple[float, str]:
        """Its value and unit: the declared unit, or else um, THz, deg, fs or none."""
        if name not in self._quantities:
            fix = choices(str(name), self._quantities)
            raise refused("unknown-name", f"parameters.{name!s:.80}", "is not defined", fix)
        quantity = self._quantities[name]
        declared = _NUMBER_AND_UNIT.fullmatch(str(self.parameters[name]))
        units = [declared[1]] if declared and declared[1] else []
        units += [""] * (quantity.powers == NO_UNIT)
        for unit in (*units, "um", "THz", "deg", "fs", "rad/um"):
            if (value := in_unit(quantity, unit)) is not None:
                return value, unit
        powers = zip(ROOT_UNITS, quantity.powers, strict=True)
        return quantity.value, " ".join(f"{unit}^{power:g}" for unit, power in powers if power)

    @model_serializer
    def _as_written(self) -> Document:
        return self.document

    @model_validator(mode="wrap")
    @classmethod
    def _evaluate(
        cls, data: Any, handler: ModelWrapValidatorHandler[Self], info: ValidationInfo
    ) -> Self:
        """The context is the folder in which its files are looked for."""
        if not isinstance(data, Mapping):
            return handler(data)
        if isinstance(version := data.get("format_version"), int) and version > 1:
            problem = "it is past 1, so a newer release wrote this Scene"
            raise Problem("spec-constraint", problem, "Upgrade yeeflow.", "format_version")
        check_document(data)
        try:
            plain = anchored(data, info.context or Path.cwd())
            document = json.loads(json.dumps(plain, default=_plain, ensure_ascii=False).encode())
        except (TypeError, ValueError, RecursionError) as error:
            raise Problem("spec-not-json", f"it is not plain data ({error})") from None
        parameters, dimensions = document.get("parameters"), document.get("dimensions")
        scope = Scope(
            parameters if isinstance(parameters, dict) else {},
            dimensions if dimensions in (1, 2) and isinstance(dimensions, int) else 3,
        )
        token = SCOPE.set(scope)
        try:
            scene = handler(document)
            scene._quantities = {name: scope.quantity(name) for name in scene.parameters}
        finally:
            SCOPE.reset(token)
        scene._document = document
        for key in ("objects", "ports", "sources", "monitors"):
            try:
                distinct([item.name.lower() for item in getattr(scene, key) if item.name])
            except ValueError as error:
                raise Problem("spec-constraint", f"the name {error}", "Rename one.", key) from None
        return scene


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays as Python's; paths and pint's quantities as text."""
    if hasattr(value, "__fspath__") or hasattr(value, "units"):
        return str(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")
