"""The numerical choices that a study varies. None of them changes the problem."""

import re
from dataclasses import dataclass, replace
from typing import Literal, Self

Repairable = Literal["run_time", "layers", "distance"]
FIRST_LEVEL = 4  # the format's least number of cells on a graded axis
OPENING_LEVELS = (4, 5, 6, 8)  # the fewest and cheapest rungs that give an error bar


@dataclass(frozen=True)
class Knobs:
    """Every cell of a base mesh is cut into `level` parts; the others count repairs."""

    level: int = FIRST_LEVEL
    run_time: int = 0  # doubles the time and tightens the stop rule
    layers: int = 0  # thickens the absorbing layers
    distance: int = 0  # moves them outward
    rounding: int = 0  # changes the time step in its sixth digit, so all rounding is new
    materials: int = 0  # moves a Scene's fitted media by their errors: Re eps, then Im eps too

    def raised(self, knob: str) -> Self:
        return replace(self, **{knob: getattr(self, knob) + 1})

    def at(self, level: int) -> Self:
        return replace(self, level=level)

    @property
    def name(self) -> str:
        name = f"m{self.level:03}-t{self.run_time}-l{self.layers}-d{self.distance}-r{self.rounding}"
        return name + f"-n{self.materials}" * bool(self.materials)

    @classmethod
    def from_name(cls, name: str) -> Self | None:
        found = re.fullmatch(r"m(\d{3})-t(\d)-l(\d)-d(\d)-r(\d)(?:-n(\d))?", name)
        return cls(*map(int, found.groups(0))) if found else None
