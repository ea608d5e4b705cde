"""Arithmetic on numbers with units, such as "w/2 + 20 nm". The text is parsed, never run."""

import functools
import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from yeeflow.photonics.scene.problems import Problem, choices

MAX_EXPRESSION_CHARACTERS = 400
ROOT_UNITS = ("meter", "second", "gram", "ampere", "radian")
NAME = r"[^\W\d]\w*"
_TOKEN = re.compile(rf"\s*((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|{NAME}|\*\*|\S)")
Powers = tuple[float, ...]
NO_UNIT: Powers = (0,) * len(ROOT_UNITS)
RADIAN: Powers = (0, 0, 0, 0, 1)


@dataclass(frozen=True)
class Quantity:
    """A value in ROOT_UNITS, each raised to its power."""

    value: float
    powers: Powers = NO_UNIT

    @property
    def fits_any_unit(self) -> bool:
        return self.powers == NO_UNIT and abs(self.value) in (0, math.inf)

    def times(self, other: "Quantity") -> "Quantity":
        powers = tuple(a + b for a, b in zip(self.powers, other.powers, strict=True))
        # An arc is a radius times an angle, and 2π/period is a wave number.
        return Quantity(self.value * other.value, (*powers[:4], 0) if any(powers[:4]) else powers)

    def power(self, exponent: float) -> "Quantity":
        return Quantity(math.pow(self.value, exponent), tuple(p * exponent for p in self.powers))


Lookup = Callable[[str], Quantity | None]
CONSTANTS = {
    "pi": Quantity(math.pi),
    "inf": Quantity(math.inf),
    "c0": Quantity(299792458.0, (1, -1, 0, 0, 0)),
}
FUNCTIONS = ("sqrt", "abs", "min", "max", "round", "sin", "cos", "tan", "asin", "acos", "atan")
_METRE, _SECOND, _HERTZ = (1, 0, 0, 0, 0), (0, 1, 0, 0, 0), (0, -1, 0, 0, 0)
# Most Scenes need no others, and so are spared the half second in which pint loads.
COMMON_UNITS = {
    "m": Quantity(1.0, _METRE),
    "um": Quantity(1e-6, _METRE),
    "µm": Quantity(1e-6, _METRE),
    "nm": Quantity(1e-9, _METRE),
    "s": Quantity(1.0, _SECOND),
    "ps": Quantity(1e-12, _SECOND),
    "fs": Quantity(1e-15, _SECOND),
    "Hz": Quantity(1.0, _HERTZ),
    "THz": Quantity(1e12, _HERTZ),
    "rad": Quantity(1.0, RADIAN),
    "deg": Quantity(math.pi / 180, RADIAN),
}


@functools.cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


def unit_named(name: str) -> Quantity | None:
    return COMMON_UNITS.get(name) or unit_from_pint(name)


@functools.cache
def unit_from_pint(name: str) -> Quantity | None:
    import pint

    try:
        factor, root = _registry().get_root_units("degree" if name == "°" else name)
    except (pint.PintError, ValueError):
        return None
    powers = dict(_registry().Quantity(1, root).unit_items())
    if not powers or set(powers) - set(ROOT_UNITS):
        return None
    return Quantity(float(factor), tuple(powers.get(unit, 0) for unit in ROOT_UNITS))


def evaluate(text: str, lookup: Lookup = lambda _: None, known: Iterable[str] = ()) -> Quantity:
    """`lookup` gives a parameter's value, and `known` names them all. Raises Problem."""
    if len(text) > MAX_EXPRESSION_CHARACTERS:
        raise _unreadable(f"it is over {MAX_EXPRESSION_CHARACTERS} characters long")
    try:
        quantity = _Parser(text, lookup, known).whole()
    except Problem:
        raise
    except (ArithmeticError, ValueError, RecursionError):
        quantity = Quantity(math.nan)
    if math.isnan(quantity.value):
        raise _unreadable("it has no value, as with a division by zero or a negative root")
    return quantity


def _unreadable(reason: str) -> Problem:
    return Problem("bad-expression", reason)


def _shared_powers(terms: list[Quantity]) -> Powers:
    kinds = {term.powers for term in terms if not term.fits_any_unit}
    if len(kinds) > 1:
        fix = 'Give every term its unit, as in "w/2 + 20 nm".'
        raise Problem("wrong-unit", "its terms have different units", fix)
    return kinds.pop() if kinds else NO_UNIT


def _call(name: str, arguments: list[Quantity]) -> Quantity:
    values = [argument.value for argument in arguments]
    if name in ("min", "max"):
        return Quantity(min(values) if name == "min" else max(values), _shared_powers(arguments))
    if len(arguments) > 1:
        raise _unreadable(f"{name} takes one argument")
    if name == "sqrt":
        return arguments[0].power(0.5)
    if name == "abs":
        return Quantity(abs(values[0]), arguments[0].powers)
    if any(arguments[0].powers[:4]):
        raise Problem("wrong-unit", f"{name} takes a plain number or an angle")
    if name == "round":
        return Quantity(float(np.floor(values[0] + 0.5)))
    return Quantity(getattr(math, name)(values[0]), RADIAN if name[0] == "a" else NO_UNIT)


class _Parser:
    """A unit follows a number or a closing bracket, and binds to it alone."""

    def __init__(self, text: str, lookup: Lookup, known: Iterable[str]) -> None:
        self._tokens: list[str] = [*_TOKEN.findall(text.replace("−", "-")), "", ""]
        self._lookup, self._known = lookup, known

    def whole(self) -> Quantity:
        quantity = self._sum()
        self._expect("")
        return quantity

    def _take(self, *wanted: str) -> str | None:
        return self._tokens.pop(0) if self._tokens[0] in wanted else None

    def _expect(self, wanted: str) -> None:
        if self._take(wanted) is None:
            found = self._tokens[0]
            raise _unreadable(f"{found!r} is out of place" if found else f"{wanted} is missing")

    def _sum(self) -> Quantity:
        terms = [self._product()]
        while self._tokens[0] in ("+", "-"):
            terms.append(self._product())
        return Quantity(sum(term.value for term in terms), _shared_powers(terms))

    def _product(self) -> Quantity:
        quantity = self._signed()
        while operator := self._take("*", "/"):
            quantity = quantity.times(self._signed().power(1 if operator == "*" else -1))
        return quantity

    def _signed(self) -> Quantity:
        if sign := self._take("+", "-"):
            return Quantity(float(f"{sign}1")).times(self._signed())
        return self._raised(self._atom())

    def _raised(self, base: Quantity) -> Quantity:
        if not self._take("**", "^"):
            return base
        exponent = self._signed()
        if exponent.powers != NO_UNIT:
            raise Problem("wrong-unit", "an exponent has a unit")
        return base.power(exponent.value)

    def _atom(self) -> Quantity:
        token = self._tokens.pop(0)
        if token == "(":
            inner = self._sum()
            self._expect(")")
            return self._with_unit(inner)
        if re.match(r"\.?[0-9]", token):
            return self._with_unit(Quantity(float(token)))
        if token in FUNCTIONS:
            self._expect("(")
            arguments = [self._sum()]
            while self._take(","):
                arguments.append(self._sum())
            self._expect(")")
            return _call(token, arguments)
        if not re.fullmatch(NAME, token):
            raise _unreadable(f"{token!r} is out of place" if token else "it ends too soon")
        if token == "inf":
            return self._with_unit(CONSTANTS[token])
        if (found := CONSTANTS.get(token) or self._lookup(token)) is None:
            fix = f'Define it under "parameters". {choices(token, self._known)}'
            raise Problem("unknown-name", f"there is no parameter {token}", fix)
        return found

    def _with_unit(self, number: Quantity) -> Quantity:
        """Reads "nm", "rad/um", "/um" and "A*um". A parameter's name is never a unit."""
        if self._tokens[0] == "°" or re.fullmatch(NAME, self._tokens[0]):
            name = self._tokens.pop(0)
            if (unit := self._unit(name)) is None:
                fix = f"Use a unit such as nm, um, THz, fs or deg; to multiply, write *{name}."
                raise Problem("wrong-unit", f"{name} is not a unit here", fix)
            number = number.times(self._raised(unit))
        elif self._tokens[0] != "/":
            return number
        while self._tokens[0] in ("*", "/") and (unit := self._next_unit()):
            sign = 1 if self._tokens[0] == "*" else -1
            del self._tokens[:2]
            number = number.times(self._raised(unit).power(sign))
        return number

    def _next_unit(self) -> Quantity | None:
        """Only lengths, so that a misspelt parameter is not read as hours or litres."""
        name = self._tokens[1]
        return self._unit(name) if name in ("m", "cm", "mm", "um", "µm", "μm", "nm") else None

    def _unit(self, name: str) -> Quantity | None:
        return None if name in CONSTANTS or name in self._known else unit_named(name)
