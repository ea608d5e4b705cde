"""Shares the monitors' NumPy work among threads. Unlike BLAS's own, they do not spin afterwards."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from yeeflow.schemas.machine import solver_threads

Piece = TypeVar("Piece")

THREAD_NUMBERS = 2**18  # fewer are dealt with sooner than another thread starts
BLAS = ThreadpoolController()


def share(work: Callable[[Piece], None], pieces: Sequence[Piece], numbers: int) -> None:
    """Do all pieces, which together touch so many numbers, and no two the same."""
    threads = min(solver_threads(), len(pieces), 1 + numbers // THREAD_NUMBERS)

    def every(first: int) -> None:
        for piece in pieces[first::threads]:
            work(piece)

    with BLAS.limit(limits=1), ThreadPoolExecutor(threads) as pool:
        # The context holds NumPy's handling of overflow.
        others = [pool.submit(copy_context().run, every, first) for first in range(1, threads)]
        every(0)
        for other in others:
            other.result()
