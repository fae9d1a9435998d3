"""Regions for perfregion. They measure nothing until `perfregion run` preloads its library.

with perfregion.region("probe", ops=len(keys)):
    ...

@perfregion.region
def parse(text): ...
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

from perfregion._decorating import decorated
from perfregion._library import Word, begin, end, name_of

__all__ = ["Region", "region"]

_Function = TypeVar("_Function", bound="Callable[..., Any]")


class Region:
    """A context manager and a decorator. Calls that share one, on any thread, also share its `ops`."""

    __slots__ = ("_name", "_ops", "_text")

    def __init__(self, name: str, ops: int = 1) -> None:
        if not isinstance(name, str):
            raise TypeError(f"a region's name is a str, not {type(name).__name__}")
        self._text = name
        self._name = name_of(name)
        self.ops = ops

    def __reduce__(self) -> tuple[type[Region], tuple[str, int]]:
        # `_name` is an address in this process.
        return Region, (self._text, self.ops)

    @property
    def ops(self) -> int:
        """The operations that a call does. It can be set until the call ends."""
        return self._ops.value

    @ops.setter
    def ops(self, count: int) -> None:
        if not 0 <= operator.index(count) < 2**63:
            raise ValueError(f"a region's operations are from 0 to 2**63 - 1, not {count}")
        self._ops = Word(count)

    def __enter__(self) -> Region:
        begin(self._name)
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        end(self._name, self._ops)

    def __call__(self, function: _Function) -> _Function:
        return cast(_Function, decorated(self, function))


@overload
def region(name: str, ops: int = 1) -> Region: ...
@overload
def region(name: _Function) -> _Function: ...
def region(name: str | _Function, ops: int = 1) -> Region | _Function:
    """The region `name`, for `with` or to decorate. As a bare decorator, it takes the function's name."""
    if callable(name):
        return cast(_Function, Region(getattr(name, "__qualname__", type(name).__qualname__))(name))
    return Region(name, ops)
