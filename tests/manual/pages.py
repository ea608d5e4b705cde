"""The manual's pages as code blocks, headings and links.

A comment on the line before a block, which readers do not see, tells the tests what to do with it:

    <!-- test: slow -->             run it only with `pytest tests/manual --slow`
    <!-- test: skip (a GPU) -->     only check its syntax, and the arguments of its commands
    <!-- test: save film.json -->   write it to that file, as the text tells the reader to

A `text` block straight after a block is the output that it must print.
"""

import itertools
import re
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

REPOSITORY = Path(__file__).parents[2]
PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
_MARK = re.compile(r"<!-- test: (\w+) ?(.*?) ?-->")


@dataclass
class Block:
    place: str
    language: str
    code: str
    mark: str = ""
    argument: str = ""
    shown: str | None = None


def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def blocks(page):
    found, tokens = [], _tokens(page)
    for before, token in itertools.pairwise(tokens):
        if token.type != "fence":
            continue
        if token.info == "text" and before.type == "fence":
            found[-1].shown = token.content
        else:
            marked = _MARK.match(before.content) if before.type == "html_block" else None
            place = f"{page.name}:{token.map[0] + 1}"
            found.append(
                Block(place, token.info, token.content, *(marked.groups() if marked else ()))
            )
    return found


def anchors(page):
    """The headings, as GitHub names them."""
    tokens = _tokens(page)
    titles = [tokens[i + 1].content for i, t in enumerate(tokens) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def local_links(page):
    parts = [part for token in _tokens(page) for part in token.children or ()]
    targets = [part.attrs["href"] for part in parts if part.type == "link_open"]
    return [target for target in targets if "://" not in target]
