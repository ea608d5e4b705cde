"""A digest of a call's arguments that is the same in every process."""

import hashlib
import io
from typing import Any

import cloudpickle


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """A plain pickle depends on the order of sets, and on which equal strings are one object."""

    def persistent_id(self, value: object) -> int | None:
        if isinstance(value, set | frozenset) and all(type(item) is str for item in value):
            return _number(sorted(value))
        return _number(value) if type(value) is str else None


def call_digest(flow: str, arguments: dict[str, Any]) -> str:
    _Pickler(pickled := io.BytesIO()).dump((flow, arguments))
    return hashlib.sha256(pickled.getbuffer()).hexdigest()


def _number(value: object) -> int:
    return int.from_bytes(hashlib.sha256(ascii(value).encode()).digest())
