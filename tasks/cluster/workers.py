"""The workers of a cluster: each is checked before its first solve, and gets one at a time.

Only one thread waits for the scheduler, so a silent cluster cannot hold up a cancel.
"""

import secrets
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from prefect.exceptions import CancelledRun
from prefect_dask.client import PrefectDaskClient

from yeeflow.results.folder import CONTROL_FOLDER
from yeeflow.results.user_folder import publish_text
from yeeflow.schemas.issues import YeeflowError
from yeeflow.tasks.awake import awake_s
from yeeflow.tasks.cluster.on_worker import PROGRESS_TOPIC
from yeeflow.tasks.cluster.vetting import own_software, require_software, vet_worker

KEY_PREFIX = "yeeflow-"
LOOK_INTERVAL_S = 0.25
CONNECT_PATIENCE_S = 5.0  # for the scheduler, and again for a first worker
LOSS_PATIENCE_S = 60.0  # for an answer, or for a new worker once all are gone


class Workers:
    client: PrefectDaskClient

    def __init__(self, address: str, folder: Path, settings: dict[str, Any] | None) -> None:
        """With Prefect's `settings`, each worker must reach that server."""
        self.software = own_software()
        self.news: dict[str, dict[str, Any]] = {}  # the latest of each solve, by its key
        self._address, self._settings = address, settings
        self._token = folder / CONTROL_FOLDER / f"shared-{secrets.token_hex(8)}"
        self._prefix = f"{KEY_PREFIX}{secrets.token_hex(4)}"
        self._tasks: dict[str, Sequence[str]] = {}  # of each checked worker, as last seen
        self._placed: dict[str, str] = {}  # the worker of each of our solves, by its key
        self._placing, self._closed = threading.Lock(), threading.Event()
        self._failure: YeeflowError | None = None
        self._heard_at = awake_s()
        publish_text(self._token, "")
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._thread.start()

    def __len__(self) -> int:
        return len(self._tasks)

    def wait_until_checked(self) -> None:
        while not self._tasks:
            self.raise_if_lost()
            time.sleep(LOOK_INTERVAL_S / 5)

    def raise_if_lost(self) -> None:
        if self._closed.is_set():
            raise CancelledRun("The run has ended.")
        if self._tasks and self.client.status != "running":
            self.give_up("the connection was lost")
        if awake_s() > self._heard_at + LOSS_PATIENCE_S:
            self.give_up(f"it was silent for {LOSS_PATIENCE_S:.0f} s")
        if self._failure:
            raise YeeflowError.of(self._failure.issue)

    def give_up(self, reason: str) -> None:
        message = f"The Dask cluster at {self._address} does not answer: {reason}."
        self._failure = self._failure or YeeflowError(
            "cluster-unreachable", message, path="cluster"
        )

    def reserve(self) -> tuple[str, str] | None:
        """A key for a solve, and a worker that has none, ours or another run's."""
        with self._placing:
            for worker, keys in self._tasks.items():
                if worker not in self._placed.values() and not any(map(self._is_solving, keys)):
                    key = f"{self._prefix}{secrets.token_hex(12)}"
                    self._placed[key] = worker
                    return key, worker
        return None

    def release(self, key: str) -> None:
        with self._placing:
            del self._placed[key]
            self.news.pop(key, None)

    def close(self) -> None:
        self._closed.set()
        self._token.unlink(missing_ok=True)
        self._thread.join(LOOK_INTERVAL_S)

    def _is_solving(self, key: object) -> bool:
        others = str(key).startswith(KEY_PREFIX) and not str(key).startswith(self._prefix)
        return others or key in self._placed

    def _follow(self) -> None:
        try:
            with PrefectDaskClient(
                self._address, timeout=CONNECT_PATIENCE_S, set_as_default=False, name="yeeflow"
            ) as self.client:
                try:
                    self._check_scheduler()
                    self.client.subscribe_topic(PROGRESS_TOPIC, self._note)
                    self._look_until_closed()
                except YeeflowError as error:  # noted before the connection closes
                    self._failure = error
        except Exception as error:
            self.give_up(str(error)[:200] or type(error).__name__)

    def _look_until_closed(self) -> None:
        empty_at = awake_s() + CONNECT_PATIENCE_S
        while not self._closed.is_set():
            tasks = self.client.processing()
            self._heard_at = awake_s()
            gone = self._check([worker for worker in tasks if worker not in self._tasks])
            self._tasks = {worker: keys for worker, keys in tasks.items() if worker not in gone}
            if self._tasks:
                empty_at = awake_s() + LOSS_PATIENCE_S
            elif awake_s() > empty_at:
                message = f"The Dask cluster at {self._address} has no worker that answers."
                raise YeeflowError("cluster-empty", message, path="cluster")
            self._closed.wait(LOOK_INTERVAL_S)

    def _check_scheduler(self) -> None:
        """It unpickles each task, so it needs our code too."""
        try:
            self.client.run_on_scheduler(require_software, self.software)
        except (ImportError, AttributeError) as error:
            raise _mismatch("The scheduler", error) from None

    def _check(self, workers: list[str]) -> list[str]:
        """Raises for a worker that must not solve. Gives those that have died meanwhile."""
        if not workers:
            return []
        wanted = self.software, str(self._token), self._settings
        outcomes = self.client.run(vet_worker, *wanted, workers=workers, on_error="return")
        errors = {worker: error for worker, error in outcomes.items() if error}
        for worker, error in errors.items():
            if isinstance(error, YeeflowError):
                raise error
            if not isinstance(error, OSError):
                raise _mismatch(f"The worker at {worker}", error)
        return list(errors)

    def _note(self, event: tuple[float, dict[str, Any]]) -> None:
        with self._placing:
            if (key := event[1]["key"]) in self._placed:
                self.news[key], self._placed[key] = event[1], event[1]["worker"]


def _mismatch(who: str, error: BaseException) -> YeeflowError:
    message = f"{who} cannot run this yeeflow: {type(error).__name__}: {str(error)[:200]}."
    return YeeflowError("cluster-mismatch", message)
