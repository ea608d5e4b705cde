"""A clock that stands still while the machine sleeps or this process is stopped."""

import functools
import threading
import time

TICK_S = 1.0
LEAST_SLEEP_S = 3.0


class _Clock:
    """A thread looks at the time every second. A long gap in which we did no work was sleep."""

    def __init__(self) -> None:
        self._looking = threading.Lock()
        self._seen_s, self._worked_s, self._slept_s = time.monotonic(), time.process_time(), 0.0
        threading.Thread(target=self._tick, daemon=True).start()

    def read(self) -> float:
        with self._looking:
            now_s, worked_s = time.monotonic(), time.process_time()
            if (idle_s := now_s - self._seen_s - (worked_s - self._worked_s)) > LEAST_SLEEP_S:
                self._slept_s += idle_s
            self._seen_s, self._worked_s = now_s, worked_s
            return now_s - self._slept_s

    def _tick(self) -> None:
        while True:
            time.sleep(TICK_S)
            self.read()


_clock = functools.cache(_Clock)


def awake_s() -> float:
    """Like `time.monotonic`, for budgets and deadlines."""
    return _clock().read()
