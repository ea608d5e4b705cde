"""The manual's examples work as typed, and its links lead somewhere."""

import shutil
from pathlib import Path

import pytest

from tests.manual.examples import check_output, check_syntax, output_of
from tests.manual.pages import PAGES, REPOSITORY, anchors, blocks, local_links

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


@every_page
def test_the_examples_work(page, tmp_path, monkeypatch, request):
    shutil.copytree(REPOSITORY / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    passed_over = {"skip"} if request.config.getoption("--slow", False) else {"skip", "slow"}
    names = {"__name__": "__main__"}
    for block in blocks(page):
        print(block.place)
        assert block.mark in ("", "slow", "skip", "save")
        assert block.language in ("python", "sh", "json", "text") or block.mark in ("skip", "save")
        check_syntax(block)
        if block.mark == "save":
            Path(block.argument).write_text(block.code, encoding="utf-8")
        if block.mark not in passed_over and block.language in ("python", "sh", "json"):
            printed = output_of(block, names)
            if block.shown is not None:
                check_output(block.shown, printed)


@every_page
def test_the_links_lead_somewhere(page):
    for link in local_links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


def test_the_readme_lists_every_page():
    readme, *others = PAGES
    assert set(others) <= {REPOSITORY / link for link in local_links(readme)}


def test_a_shown_output_is_held_to_its_words_and_digits():
    check_output("T  0.250 ± ...\n...", "T 0.2513 ± 1e-3\nand more")
    for printed in ("T 0.253 ± 1e-3", "R 0.250 ± 1e-3", "T -0.250 ± 1e-3", "T nan ± 1e-3"):
        with pytest.raises(AssertionError):
            check_output("T  0.250 ± ...", printed)
