"""How a fault in a Scene is raised, and how a near name is proposed."""

import contextlib
import difflib
from collections.abc import Iterable, Iterator

from yeeflow.schemas.issues import YeeflowError, issue, rejection


class Problem(ValueError):
    """A coded fault in a value. Pydantic supplies its path, and `key` goes one level deeper."""

    def __init__(self, id: str, message: str, fix: str | None = None, key: str = "") -> None:
        super().__init__(message)
        self.id, self.fix, self.key = id, fix, key


def refused(id: str, path: str, problem: str, fix: str | None = None) -> YeeflowError:
    """The error for a fault that shows only when the Scene is laid out."""
    return rejection([issue(id, f"{path} {problem}.", fix, path=path)])


def choices(name: str, known: Iterable[str]) -> str:
    """A fix that names what the user may have meant."""
    names = list(known)
    by_lower = {each.lower(): each for each in names}
    close = difflib.get_close_matches(name[:80].lower(), by_lower, n=3, cutoff=0.6)
    guess = f"Did you mean {' or '.join(by_lower[each] for each in close)}? " * bool(close)
    listed = ", ".join(each[:40] for each in names[:25]) + ", ..." * (len(names) > 25)
    return f"{guess}The choices are: {listed}." if names else "None is defined yet."


@contextlib.contextmanager
def placed_at(path: str | None) -> Iterator[None]:
    """Turns a lower module's error into a rejection of the Scene, by default at this path."""
    try:
        yield
    except YeeflowError as error:
        if error.issue.id == "spec-rejected":
            raise
        raise rejection(
            [error.issue.model_copy(update={"path": error.issue.path or path})]
        ) from None
