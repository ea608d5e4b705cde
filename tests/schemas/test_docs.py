"""The manual says what the code does."""

from pathlib import Path

from yeeflow.schemas.catalogue_page import page

DOCS = Path(__file__).resolve().parents[2] / "docs"


def test_the_page_of_issue_codes_is_current():
    stored = (DOCS / "issue-codes.md").read_text(encoding="utf-8")
    assert stored == page(), "python -m yeeflow.schemas.catalogue_page > docs/issue-codes.md"
