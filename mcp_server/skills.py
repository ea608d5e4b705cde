"""The texts that teach a model to use the tools."""

import importlib.resources

WORKING_SKILL = "SKILL.md"
IMPORT_SKILL = "IMPORT_SKILL.md"


def skill_text(name: str) -> str:
    return (importlib.resources.files(__package__) / name).read_text(encoding="utf-8")
