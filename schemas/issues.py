"""Coded findings, and the one exception that carries them."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from yeeflow.schemas.catalogue import CATALOGUE, Severity
from yeeflow.schemas.limits import MAX_LISTED_ISSUES


class Issue(BaseModel):
    """One finding. `path` names the place in the spec, as in sources[0].source_time.fwidth_hz."""

    model_config = ConfigDict(frozen=True)

    id: str
    severity: Severity
    path: str | None = None
    monitor: str | None = None
    message: str
    fix: str | None = None
    detail: dict[str, Any] | None = None


class Counts(BaseModel):
    """Issues by severity."""

    error: int = 0
    warning: int = 0
    info: int = 0

    @classmethod
    def of(cls, issues: Iterable[Issue]) -> Self:
        return cls.model_validate(Counter(found.severity for found in issues))


def issue(
    id: str,
    message: str,
    fix: str | None = None,
    *,
    path: str | None = None,
    monitor: str | None = None,
    detail: dict[str, Any] | None = None,
    severity: Severity | None = None,
) -> Issue:
    """An issue with the catalogue's severity and fix, unless others are given."""
    code = CATALOGUE[id]
    return Issue(
        id=id,
        severity=severity or code.severity,
        path=path,
        monitor=monitor,
        # A file name may hold lone surrogates, which JSON output cannot carry.
        message=message.encode(errors="backslashreplace").decode(),
        fix=fix or code.fix,
        detail=detail,
    )


def errors_in(issues: Iterable[Issue]) -> list[Issue]:
    return [found for found in issues if found.severity == "error"]


def abridged(issues: Iterable[Issue]) -> list[Issue]:
    """The first issues of each id. The last one kept counts those left out, in `detail.omitted`."""
    kept: list[Issue] = []
    seen: Counter[str] = Counter()
    last: dict[str, int] = {}
    for found in issues:
        seen[found.id] += 1
        if seen[found.id] <= MAX_LISTED_ISSUES:
            last[found.id] = len(kept)
            kept.append(found)
    for id, index in last.items():
        if (omitted := seen[id] - MAX_LISTED_ISSUES) > 0:
            message = f"{kept[index].message} ({omitted} more {id} issues are not listed.)"
            detail = {**(kept[index].detail or {}), "omitted": omitted}
            kept[index] = kept[index].model_copy(update={"message": message, "detail": detail})
    return kept


class YeeflowError(Exception):
    """A failure that the user can act on. `issue` sums it up, and `issues` holds its causes."""

    def __init__(
        self,
        id: str,
        message: str,
        fix: str | None = None,
        *,
        path: str | None = None,
        issues: Iterable[Issue] = (),
    ) -> None:
        super().__init__(id, message, fix)  # these args let it cross a pipe by pickle
        self.issue = issue(id, message, fix, path=path)
        self.issues = tuple(issues)

    @staticmethod
    def of(summary: Issue, *causes: Issue) -> "YeeflowError":
        """The error again, from the issues that another process sent."""
        return YeeflowError(
            summary.id, summary.message, summary.fix, path=summary.path, issues=causes
        )

    @staticmethod
    def wrap(error: BaseException) -> "YeeflowError":
        """Any error as a coded one: what we did not foresee is an `internal-error`."""
        if isinstance(error, YeeflowError):
            return error
        return YeeflowError("internal-error", f"{type(error).__name__}: {str(error)[:1000]}")

    def __str__(self) -> str:
        return f"{self.issue.id}: {self.issue.message} {self.issue.fix}"


def rejection(issues: Iterable[Issue]) -> YeeflowError:
    """The `spec-rejected` error for issues of which at least one is an error."""
    issues = list(issues)
    errors = errors_in(issues)
    shown = [f"[{found.id}] {found.message}" for found in errors[:3]]
    shown += [f"({len(errors) - 3} more.)"] * (len(errors) > 3)
    message = f"The spec was rejected. {' '.join(shown)}"
    return YeeflowError("spec-rejected", message, errors[0].fix, path=errors[0].path, issues=issues)
