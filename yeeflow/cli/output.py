"""What commands print: answers on standard output, progress and failures on standard error."""

import contextlib
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel
from pydantic_core import to_json

from yeeflow.cli import BAD_INPUT, RUN_FAILED
from yeeflow.schemas.issues import Issue, YeeflowError

if TYPE_CHECKING:
    from yeeflow.results.runs import RunRecord

RUN_FAILURES = (
    *("solver-run-failed", "solver-not-found", "internal-error", "out-of-time"),
    *("run-aborted", "run-cancelled", "run-interrupted"),
    *("cluster-unreachable", "cluster-empty", "cluster-mismatch", "prefect-unreachable"),
)
REDRAW_S = 0.2
LOG_LINE_S = 10.0


def print_json(answer: BaseModel | Mapping[str, Any]) -> None:
    print(to_json(answer, indent=2, inf_nan_mode="null", ensure_ascii=True).decode())


def print_fields(fields: Mapping[str, object]) -> None:
    width = max(map(len, fields))
    for name, value in fields.items():
        print(printable(f"{name:<{width}}  {value}"))


def issue_lines(issues: Iterable[Issue]) -> Iterator[str]:
    for found in issues:
        place = f" at {found.path}" if found.path else ""
        yield printable(f"{found.severity} [{found.id}]{place}: {found.message}")
        if found.fix:
            yield printable(f"  fix: {found.fix}")


def print_issues(issues: Iterable[Issue]) -> None:
    for line in issue_lines(issues):
        print(line)


def printable(text: str) -> str:
    """Users' text may not steer the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def report_failure(error: Exception, as_json: bool) -> int:
    """Gives the exit code."""
    failure = YeeflowError.wrap(error)
    if as_json:
        print_json({"ok": False, "error": failure.issue, "issues": failure.issues})
    else:
        listed = failure.issue.id == "spec-rejected" and failure.issues
        print(
            *issue_lines(failure.issues if listed else [failure.issue]), sep="\n", file=sys.stderr
        )
    return RUN_FAILED if failure.issue.id in RUN_FAILURES else BAD_INPUT


@contextlib.contextmanager
def progress_bar() -> Iterator[None]:
    """Shows the runs that this block waits for: a bar on a terminal, else a line now and then."""
    from yeeflow.engine.waiting import watching

    shown_at = time.monotonic()
    interval_s = REDRAW_S if sys.stderr.isatty() else LOG_LINE_S
    with _bar() if sys.stderr.isatty() else contextlib.nullcontext(_log_line) as show:

        def watch(record: "RunRecord") -> None:
            nonlocal shown_at
            if record.progress and time.monotonic() - shown_at > interval_s:
                shown_at = time.monotonic()
                show(record.progress.message, record.progress.fraction)

        with watching(watch):
            yield


def _log_line(message: str, fraction: float | None) -> None:
    print(printable(message), file=sys.stderr)


@contextlib.contextmanager
def _bar() -> Iterator[Any]:
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.BarColumn(20),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("starting", total=1)
        yield lambda message, fraction: bar.update(
            task, description=message, completed=fraction, refresh=True
        )
