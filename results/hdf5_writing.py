"""Writes an HDF5 file. The library can crash when a write fails, so we keep failures from it."""

import contextlib
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py


class _Uncomplaining(io.FileIO):
    failure: OSError | None = None

    def write(self, data: Any) -> int:
        whole = memoryview(data).cast("B")
        with self._noting_failure():
            rest = whole
            while rest:
                rest = rest[super().write(rest) :]
        return len(whole)

    def truncate(self, size: int | None = None) -> int:
        with self._noting_failure():
            super().truncate(size)
        return size or 0

    @contextlib.contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            # A new one: the traceback would keep HDF5's buffer after it is freed.
            self.failure = OSError(error.errno, error.strerror, str(self.name))


@contextlib.contextmanager
def new_hdf5(path: Path, **options: Any) -> Iterator[h5py.File]:
    """Raises the OSError of a write that failed, once the file is closed."""
    with _Uncomplaining(path, "w+") as stream:
        try:
            with h5py.File(stream, "w", **options) as file:
                yield file
        finally:
            if stream.failure:
                raise stream.failure
