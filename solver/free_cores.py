"""How many threads are worth starting right now.

The CPU kernel's threads wait for one another by spinning, so one that has to share its core holds
all the others to its pace. While other work runs, such as the engine starting, fewer do better.
"""

import time

import psutil

from yeeflow.schemas.machine import own_processors, solver_threads

WINDOW_S = 0.2  # the system counts processor time in ticks of 10 ms


class FreeCores:
    def __init__(self) -> None:
        self._since, self._free = self._clocks(), solver_threads()

    def count(self) -> int:
        """The cores that were idle or ours over the last window."""
        if time.monotonic() - self._since[0] >= WINDOW_S:
            now = self._clocks()
            elapsed_s, others_s = now[0] - self._since[0], now[1] - self._since[1]
            self._since, self._free = now, round(len(own_processors()) - others_s / elapsed_s)
        return max(1, min(self._free, solver_threads()))

    @staticmethod
    def _clocks() -> tuple[float, float]:
        """The time, and the processor time that other processes have used of ours."""
        times = enumerate(psutil.cpu_times(percpu=True))
        used_s = sum(used.user + used.system for n, used in times if n in own_processors())
        return time.monotonic(), used_s - time.process_time()
