"""n,k tables as people and programs save them."""

import csv
import functools
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from yeeflow.photonics.materials.dispersion import Dispersion, tabulated
from yeeflow.photonics.materials.table_units import (
    UNITS,
    Role,
    evident_unit,
    role_of,
    to_um,
    units_in,
)
from yeeflow.photonics.user_files import FilePath, read_text
from yeeflow.schemas.arrays import Floats
from yeeflow.schemas.issues import YeeflowError

MAX_TABLE_BYTES = 4 * 2**20
MAX_LINE_LENGTH = 10_000
_COMMENT = re.compile(r"\s*(#(?!N/A|[A-Z/0]+[!?])|%|!)+")  # but not a spreadsheet's #REF!
_TOTAL = re.compile(r"(?i)total|sum|mean|average|min|max")
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


@dataclass
class _Block:
    """Rows of numbers and the text above them. refractiveindex.info saves n and k as two."""

    above: list[list[str]]
    rows: dict[int, list[str]] = field(default_factory=dict)  # by line number


def read_table(path: FilePath, unit: str | None = None) -> Dispersion:
    """`unit` is that of the wavelength column, and is needed only if the file leaves it open."""
    text = read_text(path, "table-unreadable", MAX_TABLE_BYTES)
    return parse_table(text, unit, Path(path).name)


@functools.lru_cache(16)  # the same text gives the same object, whose fits are cached
def parse_table(text: str, unit: str | None = None, name: str = "the table") -> Dispersion:
    if unit is not None and len(units_in(unit)) != 1:
        message = f"{unit[:40]!r} is not a unit of a table's first column."
        raise YeeflowError("table-unit-unclear", message, f"Use one of {', '.join(UNITS)}.")
    given = units_in(unit)[0] if unit else None
    curves: dict[Role, tuple[Floats, Floats]] = {}
    used = None
    for block in _blocks(text, name):
        heading, columns = _columns(block, name)
        values = {role: _numbers(block, column, name) for role, column in columns.items()}
        position = values.pop("position")
        used = _unit(block, heading, position, given, used, name)
        if repeated := curves.keys() & values.keys():
            problem = f"a second table of {min(repeated)} starts here"
            raise _unreadable(name, min(block.rows), problem, "Keep one table in each file.")
        curves |= {role: (to_um(position, used), each) for role, each in values.items()}
    if "n" not in curves:
        raise YeeflowError("table-unreadable", f"{name} has no rows of wavelength and n.")
    table = tabulated(name, curves["n"], curves.get("k"))
    return replace(table, source=f"{name}, read in {used}" + ", with k = 0" * ("k" not in curves))


def _blocks(text: str, name: str) -> list[_Block]:
    lines = re.sub(r"(?<=\d)[\xa0\u202f](?=\d{3})", "", text.replace("−", "-")).splitlines()
    if long := [i for i, line in enumerate(lines, 1) if len(line) > MAX_LINE_LENGTH]:
        raise _unreadable(name, long[0], f"it has over {MAX_LINE_LENGTH:,} characters")
    separator = max(";\t, ", key=lambda each: _numeric_rows(lines, each))
    blocks: list[_Block] = []
    above: list[list[str]] = []
    for number, line in enumerate(lines, 1):
        cells = _cells(line, separator)
        if not any(cells):
            continue
        if not _COMMENT.match(line) and _is_row(cells, after_row=bool(blocks) and not above):
            if not blocks or any(_roles(row) for row in above):
                blocks.append(_Block(above))
            blocks[-1].rows[number], above = cells, []
        else:
            above.append(cells)
    return blocks


def _cells(line: str, separator: str) -> list[str]:
    if separator == " ":
        # A unit in brackets belongs to the word before it.
        return re.sub(r"\s+(?=[(\[])", "", line.lstrip("#%! \t")).split()
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in row]


def _is_row(cells: list[str], after_row: bool) -> bool:
    """A row with a slip in it counts, so that it is reported. A title or a total does not."""
    first, *rest = filter(None, cells)
    if _NUMBER.fullmatch(first):
        return after_row or any(map(_NUMBER.fullmatch, rest))
    enough = len(rest) >= (1 if first[0].isdigit() else 2)
    return enough and all(map(_NUMBER.fullmatch, rest)) and not _TOTAL.match(first)


def _numeric_rows(lines: list[str], separator: str) -> tuple[int, int]:
    rows = [[cell for cell in _cells(line, separator) if cell] for line in lines[:500]]
    clean = sum(len(row) >= 2 and all(map(_NUMBER.fullmatch, row)) for row in rows)
    return clean, sum(sum(bool(_NUMBER.fullmatch(cell)) for cell in row) >= 2 for row in rows)


def _roles(cells: list[str]) -> dict[Role, int] | None:
    """The column of each role, if this row is a heading."""
    roles = [role_of(cell) for cell in cells]
    found = {role: roles.index(role) for role in roles if role}
    clear = roles.count("n") <= 1 and roles.count("k") <= 1
    return found if clear and "position" in found and len(found) > 1 else None


def _columns(block: _Block, name: str) -> tuple[str, dict[Role, int]]:
    """The heading of the wavelengths, and the column of each role."""
    line, first = next(iter(block.rows.items()))
    filled = [column for column, cell in enumerate(first) if re.search(r"\d", cell)]
    for row in reversed(block.above):
        roles = _roles(row)
        fits = roles and max(roles.values()) < len(first) and filled[-1] < len(row)
        if roles and fits and ("k" in roles or len(filled) == 2):
            return row[roles["position"]], roles
    # Without clear headings the order is the usual one, unless the text above speaks against it.
    usual: dict[Role, int] = dict(zip(("position", "n", "k"), filled, strict=False))
    above = block.above[-1] if block.above else []
    named = [role_of(above[column]) for column in filled if column < len(above)]
    if (
        len(filled) > 3
        or (len(named) == len(filled) and any(named) and named[1:] != [*usual][1:])
        or re.search(r"(?i)eps|ε|permittivity|\be[12]\b", " ".join(above))
    ):
        problem = f"it is not clear which of the {len(filled)} columns are wavelength, n and k"
        raise _unreadable(name, line, problem, "Head them `wavelength (nm), n, k`.")
    return " ".join(above), usual


def _numbers(block: _Block, column: int, name: str) -> Floats:
    width = max(i for i, cell in enumerate(next(iter(block.rows.values()))) if cell) + 1
    cells = {line: row[column] if column < len(row) else "" for line, row in block.rows.items()}
    numbers = "".join(c for row in block.rows.values() for c in row if _NUMBER.fullmatch(c))
    both_marks = "." in numbers and "," in numbers
    for line, cell in cells.items():
        if any(map(_NUMBER.fullmatch, block.rows[line][width:])):
            raise _unreadable(name, line, "it has more numbers than the first row")
        if not _NUMBER.fullmatch(cell):
            raise _unreadable(name, line, f"column {column + 1} is {cell[:40]!r}, not a number")
        if both_marks and _GROUPED.fullmatch(cell):
            problem = f"{cell!r} could have a decimal mark or a thousands separator"
            raise _unreadable(name, line, problem, "Save it without thousands separators.")
    return np.array([float(cell.replace(",", ".")) for cell in cells.values()])


def _unit(
    block: _Block, heading: str, values: Floats, given: str | None, before: str | None, name: str
) -> str:
    # A unit counts elsewhere only on its own, as in a row of units: "100 nm film" says nothing.
    alone = [cell for row in block.above for cell in row if re.fullmatch(r"\W*\w+\W*", cell)]
    stated = units_in(re.sub(r"\d\s*\w+", "", heading.replace("1/cm", "cm-1")))
    stated = stated or units_in(" ".join(alone))
    if given and stated and given not in stated:
        message = f"{name} says that its unit is {stated[0]}, but the unit given is {given}."
        raise YeeflowError("table-unit-unclear", message, "Correct one of the two.")
    if unit := given or (
        stated[0] if len(stated) == 1 else before or evident_unit(heading, values)
    ):
        return unit
    message = f"{name} does not say the unit of {values.min():g} to {values.max():g}."
    raise YeeflowError("table-unit-unclear", message)


def _unreadable(name: str, line: int, problem: str, fix: str | None = None) -> YeeflowError:
    return YeeflowError("table-unreadable", f"{name}, line {line}: {problem}.", fix)
