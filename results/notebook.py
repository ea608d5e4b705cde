"""HTML for notebooks, in which users' names stay text."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from yeeflow.results.result import Result

MAX_ROWS = 40


def result_html(result: Result) -> str:
    from yeeflow.results.findings import result_issues

    run, entries = result.manifest["run"], list(result.entries.values())
    cells = " × ".join(map(str, result.contents.grid.shape))
    title = f"Result in {result.folder}: {cells} cells, {run.get('steps_run', '?')} steps"
    lines = [["monitor", "type", "holds", "samples"]]
    for entry in entries[:MAX_ROWS]:
        samples = f"{entry.shape[0]} {'frequencies' if entry.spectral else 'times'}"
        region = " × ".join(str(len(each)) for each in entry.cells)
        holds = ", ".join(entry.components) or "flux"
        lines.append(
            [entry.name, entry.type, holds, samples + f" on {region} cells" * bool(region)]
        )
    found = result_issues(result, data_checks=False)[:MAX_ROWS]
    notes = (html_text(f"{each.severity} [{each.id}]: {each.message}") for each in found)
    return html_table(title, lines, len(entries)) + "".join(notes)


def html_table(title: str, lines: Sequence[Sequence[str]], total: int = 0) -> str:
    """The first line is the headings. `total` counts the rows, those left out included."""
    rows = "".join(
        "<tr>" + "".join(_cell("td" if number else "th", text) for text in line) + "</tr>"
        for number, line in enumerate(lines)
    )
    more = total - (len(lines) - 1)
    ending = html_text(f"… and {more} more.") if more > 0 else ""
    return html_text(title) + (f"<table>{rows}</table>" if lines[1:] else "") + ending


def html_text(text: str) -> str:
    return _cell("p", text)


def _cell(tag: str, text: str) -> str:
    # The classes keep Jupyter from reading text between dollar signs as mathematics.
    start = f'<{tag} class="tex2jax_ignore mathjax_ignore" style="text-align:left">'
    return f"{start}{escape(text)}</{tag}>"
