"""Users' text in a CSV file."""

_FORMULA_STARTS = ("=", "+", "-", "@")


def text_cell(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text."""
    line = " ".join(text.split())
    return f"'{line}" if line.startswith(_FORMULA_STARTS) else line
