"""The one form in which the engine stage refuses a spec."""

from yeeflow.schemas.issues import Issue, issue


def refusal(place: str, problem: str, fix: str) -> Issue:
    """The format leaves `path` null at this stage, so the place opens the message."""
    return issue("engine-rejected", f"{place} {problem}.", fix, detail={"place": place})
