"""Puts a region around the work of a function or a class, which stays the kind of thing that it was."""

from __future__ import annotations

import functools
import inspect
import sys
import types
from typing import TYPE_CHECKING, Any

from perfregion._steps import STEPPED_TYPES, asynchronous_generator, in_steps, stand_in_for

if TYPE_CHECKING:
    from perfregion import Region

_HEAP_TYPE = 1 << 9
_IMMUTABLE_TYPE = 1 << 8


def decorated(region: Region, target: Any) -> Any:
    if isinstance(target, (staticmethod, classmethod)):
        raise TypeError(
            f"{target!r} cannot be a region; decorate the function itself, or use `with` inside it"
        )
    if isinstance(target, type) and target.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) == _HEAP_TYPE:
        return _with_measured_constructor(region, target)
    wrapper = functools.wraps(target)(_wrapper_of(region, target))
    if sys.version_info >= (3, 12) and inspect.iscoroutinefunction(target):
        inspect.markcoroutinefunction(wrapper)
    return wrapper


def _code_flags(function: Any) -> int:
    """`inspect` also believes a mark, and a marked function may return any awaitable."""
    while isinstance(function, functools.partial):
        function = function.func
    flags: int = getattr(getattr(function, "__code__", None), "co_flags", 0)
    return flags


def _wrapper_of(region: Region, function: Any) -> Any:
    def call(*args: Any, **kwargs: Any) -> Any:
        with region:
            result = function(*args, **kwargs)
        if type(result) not in STEPPED_TYPES:
            return result
        # A stand-in would close what others still use. Versions differ in the references that they count.
        unshared = object()
        is_shared = sys.getrefcount(result) > sys.getrefcount(unshared)
        return result if is_shared else stand_in_for(region, result)

    def generate(*args: Any, **kwargs: Any) -> Any:
        return (yield from in_steps(region, function(*args, **kwargs)))

    async def wait(*args: Any, **kwargs: Any) -> Any:
        return await in_steps(region, function(*args, **kwargs))

    flags = _code_flags(function)
    if flags & inspect.CO_ASYNC_GENERATOR:
        return asynchronous_generator(region, function)
    if flags & inspect.CO_COROUTINE:
        return wait
    if flags & inspect.CO_GENERATOR:
        return types.coroutine(generate) if flags & inspect.CO_ITERABLE_COROUTINE else generate
    return call


def _overrides(cls: type, method: str) -> bool:
    return getattr(cls, method) is not getattr(object, method)


def _with_measured_constructor(region: Region, cls: Any) -> Any:
    def inherited_init(self: Any, /, *args: Any, **kwargs: Any) -> None:
        init = super(cls, self).__init__
        # That of `object` refuses the arguments of a subclass's __new__, once it is overridden.
        is_objects = getattr(init, "__objclass__", None) is object
        if not is_objects or not _overrides(type(self), "__new__"):
            init(*args, **kwargs)

    def inherited_new(kind: Any, /, *args: Any, **kwargs: Any) -> Any:
        return super(cls, kind).__new__(kind, *args, **kwargs)

    if _overrides(cls, "__new__") and not _overrides(cls, "__init__"):
        new = cls.__new__ if "__new__" in vars(cls) else inherited_new
        cls.__new__ = staticmethod(functools.wraps(cls.__new__)(_wrapper_of(region, new)))
    else:
        init = cls.__init__ if "__init__" in vars(cls) else inherited_init
        cls.__init__ = functools.wraps(cls.__init__)(_wrapper_of(region, init))
    return cls
