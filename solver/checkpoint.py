"""Saves a long solve now and then, so that it resumes to the same answer after a kill.

A resumed solve builds its objects as the first one did, and then takes back their plain data:
numbers, arrays and lists of them. Nothing is pickled.
"""

import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from yeeflow.results.hdf5_writing import new_hdf5
from yeeflow.results.room import free_disk_bytes
from yeeflow.solver.stepper import Level, Stepper

SHARE_OF_RUN = 0.02
FIRST_GUESS_BYTES_PER_S = 2e8
SPARE_BYTES = 2**20


class Checkpoint:
    def __init__(self, path: Path, key: str) -> None:
        """`key` names the spec, the device and the code. A file with another key is ignored."""
        self._path, self._partial, self._key = path, path.with_suffix(".partial"), key
        self._least_interval_s = float(os.environ.get("YEEFLOW_CHECKPOINT_S", 60))
        self._due_at = 0.0

    def resume(self, stepper: Stepper, holders: Sequence[object]) -> None:
        self._schedule(stepper.state_bytes / FIRST_GUESS_BYTES_PER_S)
        try:
            file = h5py.File(self._path)
        except OSError:  # there is none, or it is cut short
            return
        with file:
            if file.attrs.get("key") == f"{self._key} {stepper.layout.stencil}":
                stepper.restore(file["state"])
                for holder, saved in zip(holders, json.loads(file["plain"][()]), strict=True):
                    for name, value in saved.items():
                        setattr(holder, name, _decode(value, file, getattr(holder, name)))

    def save_if_due(self, stepper: Stepper, holders: Sequence[object]) -> None:
        if (began := time.monotonic()) < self._due_at:
            return
        # It must not take the room that the result needs, or that of the run's status.
        if free_disk_bytes(self._path.parent) < 2 * stepper.state_bytes + SPARE_BYTES:
            self._schedule(0)
            return
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with new_hdf5(self._partial) as file:
                file.attrs["key"] = f"{self._key} {stepper.layout.stencil}"
                file["state"] = stepper.state()
                file["plain"] = json.dumps([_plain_data(holder, file) for holder in holders])
            with self._partial.open("rb+") as stream:
                os.fsync(stream.fileno())
            self._partial.replace(self._path)
        except OSError:  # a full disk costs the checkpoint, not the run
            self._partial.unlink(missing_ok=True)
        self._schedule(time.monotonic() - began)

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)
        self._partial.unlink(missing_ok=True)

    def _schedule(self, saving_s: float) -> None:
        # Tests ask for an interval of 0, and then get a checkpoint at every check.
        wait_s = self._least_interval_s and max(self._least_interval_s, saving_s / SHARE_OF_RUN)
        self._due_at = time.monotonic() + wait_s


def _plain_data(holder: object, file: h5py.File) -> dict[str, Any]:
    return {name: _encode(value, file) for name, value in vars(holder).items() if _is_plain(value)}


def _is_plain(value: object) -> bool:
    if isinstance(value, list):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, int | float | Level | np.ndarray | np.generic)


def _encode(value: Any, file: h5py.File) -> Any:
    if isinstance(value, list | Level):
        return [_encode(item, file) for item in value]
    if isinstance(value, np.ndarray):
        return file.create_dataset(str(len(file)), data=value).name
    return value.item() if isinstance(value, np.generic) else value


def _decode(value: Any, file: h5py.File, current: object = None) -> Any:
    if isinstance(current, Level):
        return Level(*value)
    if isinstance(value, list):
        return [_decode(item, file) for item in value]
    return file[value][()] if isinstance(value, str) else value
