"""Lets a public model's constructor raise our coded error in place of pydantic's."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel


class LoadedModel(BaseModel, defer_build=True):
    """`Model(**keys)` is checked as the same keys in a file are, and raises YeeflowError."""

    @staticmethod
    def _load(keys: Mapping[str, Any]) -> BaseModel:
        raise NotImplementedError

    if not TYPE_CHECKING:  # type checkers keep the signature that the fields give

        def __init__(self, /, **keys: Any) -> None:
            self.__setstate__(self._load(keys).__getstate__())

        # As in RootModel: without this mark, pydantic would call it whenever it validates one.
        __init__.__pydantic_base_init__ = True
