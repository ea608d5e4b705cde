"""Solves of all the user's processes take turns for cores, cards and memory.

The queue is a folder of file locks, so a killed process gives up its place by itself.
"""

import contextlib
import itertools
import json
import os
import re
import secrets
import socket
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import quote

import psutil
from filelock import FileLock, Timeout

from yeeflow.results.room import machine_memory_bytes
from yeeflow.results.user_folder import publish_text, user_folder
from yeeflow.schemas.machine import own_cores

Pause = Callable[[str], None]  # told what the wait is for. It sleeps, or raises to give up.


@contextlib.contextmanager
def slot_on(device: str, threads: int, pause: Pause) -> Iterator[int]:
    """Holds one of the device's slots. A solver's threads spin, so they must not share cores."""
    slots = _slots(device, threads)
    try:
        while (slot := _take_one(slots)) is None:
            pause("queued behind another solve")
        yield slot
    finally:
        _release(slots)


def idle_slots(device: str, threads: int) -> Iterator[int]:
    """Each is held until the next is asked for."""
    for slot, locks in enumerate(_slots(device, threads)):
        try:
            if _take_one([locks]) is not None:
                yield slot
        finally:
            _release([locks])


@contextlib.contextmanager
def memory_for(needed_bytes: int, solver_pid: int, pause: Pause) -> Iterator[None]:
    """Waits until the solve fits beside those under way, and books its memory."""
    booking = _queue() / f"{secrets.token_hex(8)}.booking"
    # Whoever waits at the gate keeps it, so that small solves cannot starve a large one.
    gate, held = FileLock(_queue() / "gate.lock"), FileLock(booking.with_suffix(".lock"))
    try:
        while _take_one([[gate]]) is None or not _fits(needed_bytes, solver_pid):
            pause("queued until there is memory for it")
        held.acquire()
        publish_text(booking, json.dumps([needed_bytes, solver_pid]))
        gate.release()
        yield
    finally:
        with contextlib.suppress(OSError):
            _remove(booking)
        _release([[gate, held]])


def _fits(needed_bytes: int, solver_pid: int) -> bool:
    """A solve that is alone always goes ahead: there is nobody to wait for."""
    if not (others := list(_bookings())):
        return True
    solves = [*others, (needed_bytes, solver_pid)]
    # What is free now leaves out other programs and idle solvers, but not what solves still lack.
    lacking = sum(max(0, booked - _resident_bytes(pid)) for booked, pid in solves)
    within_limit = sum(booked for booked, _ in solves) <= machine_memory_bytes()
    return within_limit and lacking <= psutil.virtual_memory().available


def _bookings() -> Iterator[tuple[int, int]]:
    for booking in _queue().glob("*.booking"):
        with contextlib.suppress(OSError, ValueError):  # it has just ended
            try:
                with FileLock(booking.with_suffix(".lock"), blocking=False):
                    _remove(booking)  # its process was killed
            except Timeout:
                booked, pid = json.loads(booking.read_bytes())
                yield booked, pid


def _remove(booking: Path) -> None:
    booking.unlink(missing_ok=True)
    booking.with_suffix(".lock").unlink(missing_ok=True)


def _resident_bytes(pid: int) -> int:
    try:
        return int(psutil.Process(pid).memory_info().rss)
    except psutil.Error:
        return 0


def _queue() -> Path:
    return user_folder("queue", socket.gethostname())  # machines may share a home folder


def _slots(device: str, threads: int) -> list[list[FileLock]]:
    """For each solve that can run side by side on the device, the locks that it needs."""
    cores = [FileLock(_queue() / f"core-{core}.lock") for core in range(own_cores())]
    card = FileLock(_queue() / f"card-{_card(device)}.lock")
    if device != "cpu":
        return [[*cores, card] if device == "auto" else [card]]  # `auto` may turn out to be either
    width = min(threads, len(cores))
    return [cores[first : first + width] for first in range(0, len(cores) - width + 1, width)]


def _card(device: str) -> str:
    """The card's name on this machine: a worker may be shown only some of the cards."""
    index = str(int(next(iter(re.findall(r"\d+", device)), 0)))  # of gpu:1,2, the first
    shown = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")
    return quote(dict(enumerate(shown)).get(int(index)) or index, safe="")


def _take_one(slots: list[list[FileLock]]) -> int | None:
    """With one slot, locks are kept as they come free, so that small solves cannot starve it."""
    for slot, locks in enumerate(slots):
        with contextlib.suppress(Timeout):
            for lock in locks:
                if not lock.is_locked:
                    lock.acquire(blocking=False)
            return slot
        if len(slots) > 1:
            _release([locks])
    return None


def _release(slots: list[list[FileLock]]) -> None:
    for lock in itertools.chain(*slots):
        lock.release()
