from pathlib import Path

from yeeflow.agent_tools.manual import manual


def test_the_manual_is_current():
    page = Path(__file__).parents[2] / "docs/tools.md"
    hint = "Run: python -m yeeflow.agent_tools.manual > docs/tools.md"
    assert page.read_text(encoding="utf-8") == manual(), hint
