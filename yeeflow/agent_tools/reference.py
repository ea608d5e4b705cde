"""The tool that finds a name, or a section of the manual."""

import difflib
import functools
import re
from typing import Annotated

from pydantic import BaseModel, Field

from yeeflow.agent_tools.reference_index import Entry, Kind, entries
from yeeflow.results.answers import fits

MOST_SECTIONS = 2  # of the manual, among entries of other kinds: each is long
_FILLER = {"a", "an", "the", "of", "to", "in", "for", "how", "do", "i", "is", "what", "with"}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")


class Lookup(BaseModel):
    matches: list[Entry]
    total: int
    interpretation: str


def reference_lookup(
    query: Annotated[str, Field(max_length=200, description="A few words, or a guess at a name.")],
    kind: Annotated[Kind | None, Field(description="Only entries of this kind.")] = None,
    limit: Annotated[int, Field(ge=1, le=30, description="The most matches.")] = 8,
) -> Lookup:
    """Search the keys of Scenes, metrics and Simulations, the tools, issue codes, materials,
    example Scenes and the manual. Use it in place of guessing a name, or describe a symptom.
    """
    index = _index()
    known = sorted({word for _, name, text in index for word in name | text})
    wanted = [
        {word} if word in known else {word, *difflib.get_close_matches(word, known, 2, 0.78)}
        for word in sorted(_words(query))
    ]
    exact = query.strip().casefold()

    def score(entry: Entry, name: set[str], text: set[str]) -> float:
        in_name = sum(bool(spellings & name) for spellings in wanted)
        anywhere = sum(bool(spellings & (name | text)) for spellings in wanted)
        spelt = entry.name.casefold()
        named = exact in (spelt, re.split("[.#]", spelt.removesuffix(".md"))[-1])
        weight = 2 if entry.kind == "manual" else 3  # a long text holds many words by chance
        in_text = weight * (anywhere - in_name)
        return 100 * named + in_text + in_name * (4 + 1 / max(len(name), 1))

    scored = [(score(*row), row[0]) for row in index if kind in (None, row[0].kind)]
    found = [entry for points, entry in sorted(scored, key=lambda pair: -pair[0]) if points]
    surplus = [entry.name for entry in found if entry.kind == "manual"][MOST_SECTIONS:]
    advice = (
        "get_schema gives a field's whole definition, as Scene.Port or Metric.flux. "
        'kind "manual" gives more of the manual, and a link in it, such as sweeps.md, is a query.'
    )
    answer = Lookup(
        matches=[entry for entry in found if kind or entry.name not in surplus][:limit],
        total=len(found),
        interpretation=advice if found else "Nothing matches. Try other words, or get_schema.",
    )
    while not fits(answer):
        answer.matches.pop()
    return answer


@functools.cache
def _index() -> list[tuple[Entry, set[str], set[str]]]:
    return [(entry, _words(entry.name) - {"md"}, _words(entry.text)) for entry in entries()]


def _words(text: str) -> set[str]:
    """Split at capitals and marks, without case or a plural's s."""
    words = {word.lower() for word in _WORD.findall(text)} - _FILLER
    return {
        re.sub("ies$", "y", word).removesuffix("s") if len(word) > 3 else word for word in words
    }
