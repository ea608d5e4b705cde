"""Prints docs/issue-codes.md."""

from yeeflow.schemas.catalogue import CATALOGUE

_HEAD = """\
# Issue codes

<!-- Generated: python -m yeeflow.schemas.catalogue_page > docs/issue-codes.md -->

Every finding and failure is an issue: `{id, severity, path, monitor, message, fix, detail}`. An
`error` stops a run or voids its result, a `warning` can spoil its numbers, and `info` is advice.
The tables give the usual severity and fix; an issue's own fix is often more exact.
"""


def page() -> str:
    lines = [_HEAD]
    for category in sorted({code.category for code in CATALOGUE.values()}):
        lines += [f"## {category}\n", "| Id | Severity | Meaning | Fix |", "|---|---|---|---|"]
        codes = (code for code in CATALOGUE.values() if code.category == category)
        lines += [*(f"| `{c.id}` | {c.severity} | {c.title} | {c.fix} |" for c in codes), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    print(page(), end="")
