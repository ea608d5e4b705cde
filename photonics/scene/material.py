"""A material as a Scene states it. `palette.py` turns it into a medium."""

import re
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from yeeflow.photonics.scene.values import (
    SCOPE,
    Conductivity,
    Number,
    SceneModel,
)
from yeeflow.schemas.wire import Medium
from yeeflow.schemas.wire.base import Text, require


class Material(SceneModel):
    """Give one of name, index, permittivity, table and medium. In its place a string is a name,
    and a number is an index.
    """

    name: Text | None = Field(None, description='Of `materials`, of the library, or "pec".')
    index: Annotated[Number, Field(ge=1, le=1e4)] | None = None
    permittivity: Annotated[Number, Field(ge=1, le=1e8)] | None = None
    table: Text | None = Field(None, description="A text file of wavelength, n and k.")
    medium: Medium | None = Field(None, description="A Medium of the Simulation format.")
    k: Annotated[Number, Field(ge=0, le=1e4)] = Field(0.0, description="With index: its loss.")
    conductivity: Conductivity = Field(0.0, description="With index or permittivity.")
    unit: Text | None = Field(None, description="Of a table's first column, if it does not say.")

    @model_validator(mode="before")
    @classmethod
    def _spell_out(cls, data: Any) -> Any:
        if isinstance(data, str):
            is_number = data in SCOPE.get().parameters or re.fullmatch(r"[0-9.]+", data)
            return {"index" if is_number else "name": data}
        return {"index": data} if isinstance(data, int | float) else data

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        kinds = ("name", "index", "permittivity", "table", "medium")
        given = [kind for kind in kinds if getattr(self, kind) is not None]
        require(len(given) == 1, f"give exactly one of {', '.join(kinds)}")
        require(self.index or not self.k, "k goes with index")
        plain = (self.index and not self.k) or self.permittivity
        require(plain or not self.conductivity, "conductivity goes with index or permittivity")
        require(
            not (self.medium and self.medium.permittivity_data), "gridded data needs a Simulation"
        )
        return self
