"""`python -m benchmarks.faults.full_disk`: fills each disk that we write to. It needs root.

The output folder, YEEFLOW_HOME and PREFECT_HOME each get a small tmpfs. One is filled before a
server starts, before a call, or during it. The call must end whole or as `insufficient-disk`, and
the same call to the same server must give the undisturbed answer once there is space.
"""

import contextlib
import itertools
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.faults.jobs import JOBS
from benchmarks.faults.lab import PATIENCE_S, Answer, Lab, eventually, stopped
from benchmarks.faults.results import data_under

DISKS = ("out", "yeeflow", "prefect")
MOMENTS = ("start", "before", "during")


@contextlib.contextmanager
def small_disks(folder: Path) -> Iterator[None]:
    """Raises CalledProcessError where we may not mount."""
    with contextlib.ExitStack() as mounted:
        for disk in (folder / name for name in DISKS):
            disk.mkdir()
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", disk], check=True)
            mounted.callback(subprocess.run, ["umount", "--lazy", disk], check=True)
        yield


class DiskTrials:
    def __init__(self, lab: Lab) -> None:
        self._lab, self._server = lab, lab.server()
        self._wanted: dict[str, tuple[list[object], set[str]]] = {}

    def trial(self, kind: str, disk: str, moment: str) -> str:
        """How the call ended on the full disk."""
        lab, wanted = self._lab, self._reference(kind)
        folder, filler = lab.folder / f"out/{kind}-{disk}-{moment}", lab.folder / disk / "filler"
        call = JOBS[kind].call(folder)
        if moment == "start":
            self.close()
            _fill(filler)
            self._server = lab.server()
        elif moment == "before":
            _fill(filler)
        else:
            with stopped(lab.processes("solver")):
                run_id = self._server.call(**call, wait_s=0)["run_id"]
                eventually(lambda: self._server.call("run_status", run_id=run_id)["flow_run_id"])
                _fill(filler)
            call = {"tool": "run_status", "run_id": run_id}
        first = self._server.call(**call, wait_s=PATIENCE_S)
        ending = first["error"]["id"] if first["error"] else first["status"]
        assert ending == "insufficient-disk" or JOBS[kind].outcome(first) == wanted[0], first
        assert set(data_under(folder).values()) <= wanted[1], "a partial result reads as complete"
        filler.unlink()
        assert self._seen(kind, folder) == wanted
        lab.wait_until_history_is_settled()
        return str(ending)

    def close(self) -> None:
        self._server.close()
        self._lab.wait_until_empty()

    def _reference(self, kind: str) -> tuple[list[object], set[str]]:
        if kind not in self._wanted:
            self._wanted[kind] = self._seen(kind, self._lab.folder / "out" / kind)
        return self._wanted[kind]

    def _seen(self, kind: str, folder: Path) -> tuple[list[object], set[str]]:
        answer: Answer = self._server.call(**JOBS[kind].call(folder), wait_s=PATIENCE_S)
        assert answer["status"] == "completed", answer
        return JOBS[kind].outcome(answer), set(data_under(folder).values())


def _fill(path: Path) -> None:
    with contextlib.suppress(OSError), path.open("wb", buffering=0) as filler:
        while filler.write(bytes(2**20)):
            pass


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        small_disks(Path(folder)),
        Lab(Path(folder), YEEFLOW_CHECKPOINT_S=0.02) as lab,
    ):
        trials = DiskTrials(lab)
        for case in itertools.product(JOBS, DISKS, MOMENTS):
            print(*case, trials.trial(*case), flush=True)
        trials.close()


if __name__ == "__main__":
    main()
