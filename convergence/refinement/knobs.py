"""The numerical choices that a study varies. None of them changes the problem."""

import re
from dataclasses import dataclass, replace
from typing import Self

from yeeflow.photonics.refinement import Refinement

OPENING_LEVELS = (4, 5, 6, 8)  # the fewest and cheapest rungs that give an error bar


@dataclass(frozen=True)
class Knobs(Refinement):
    """A Refinement that the planner steps through, and that names its runs' folders."""

    def raised(self, knob: str) -> Self:
        return replace(self, **{knob: getattr(self, knob) + 1})

    def at(self, level: int) -> Self:
        return replace(self, level=level)

    @property
    def name(self) -> str:
        name = f"m{self.level:03}-t{self.run_time}-l{self.layers}-d{self.distance}-r{self.rounding}"
        return f"{name}-n{self.materials}" if self.materials else name

    @classmethod
    def from_name(cls, name: str) -> Self | None:
        found = re.fullmatch(r"m(\d{3})-t(\d)-l(\d)-d(\d)-r(\d)(?:-n(\d))?", name)
        return cls(*map(int, found.groups(0))) if found else None
