import json
from pathlib import Path

from yeeflow.agent_tools import TOOLS
from yeeflow.agent_tools.manifest import manifest
from yeeflow.agent_tools.manual import manual


def test_the_manual_is_current():
    page = Path(__file__).parents[2] / "docs/tools.md"
    hint = "Run: python -m yeeflow.agent_tools.manual > docs/tools.md"
    assert page.read_text(encoding="utf-8") == manual(), hint


def test_the_manifest_is_current():
    text = (Path(__file__).parents[2] / "docs/tools.json").read_text(encoding="utf-8")
    assert text == manifest(), "Run: python -m yeeflow.agent_tools.manifest > docs/tools.json"
    assert [tool["name"] for tool in json.loads(text)["tools"]] == list(TOOLS)
