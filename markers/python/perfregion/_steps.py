"""Generators and coroutines whose every resumption is a call, so that what runs in between is not counted."""

from __future__ import annotations

import inspect
import sys
import types
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from perfregion import Region

STEPPED_TYPES = frozenset({types.GeneratorType, types.CoroutineType, types.AsyncGeneratorType})


@types.coroutine
def in_steps(region: Region, steps: Any, has_begun: bool = False) -> Any:
    """If `steps` has begun, this first pauses, as that has."""
    resume, value, item = steps.send, None, None
    while True:
        if has_begun:
            try:
                resume, value = steps.send, (yield item)
            except GeneratorExit:
                steps.close()
                raise
            except BaseException as error:
                resume, value = steps.throw, error
        has_begun = True
        try:
            with region:
                item = resume(value)
        except StopIteration as stop:
            return stop.value


def asynchronous_generator(region: Region, function: Any) -> Any:
    """A function like `function`, which returns an asynchronous generator."""

    async def iterate(*args: Any, **kwargs: Any) -> Any:
        steps = function(*args, **kwargs)
        step = _first_step(steps)
        while True:
            try:
                item = await in_steps(region, step)
            except StopAsyncIteration:
                return
            try:
                step = steps.asend((yield item))
            except GeneratorExit:
                await steps.aclose()
                raise
            except BaseException as error:
                step = steps.athrow(error)

    return iterate


def _first_step(steps: Any) -> Any:
    # The event loop must not hear of the inner generator, or it would close both at once.
    hooks = sys.get_asyncgen_hooks()
    sys.set_asyncgen_hooks(None, lambda generator: None)
    try:
        return steps.asend(None)
    finally:
        sys.set_asyncgen_hooks(*hooks)


class _Closing:
    """Keeps an inner coroutine from warning that it was never awaited. The outer one does, if that is so."""

    def __init__(self, coroutine: Any) -> None:
        self.coroutine = coroutine

    def __del__(self) -> None:
        if inspect.getcoroutinestate(self.coroutine) == inspect.CORO_CREATED:
            self.coroutine.close()


async def _coroutine(region: Region, inner: _Closing) -> Any:
    return await in_steps(region, inner.coroutine)


def _generator(region: Region, steps: Any, has_begun: bool) -> Any:
    return (yield from in_steps(region, steps, has_begun))


def stand_in_for(region: Region, steps: Any) -> Any:
    """For one of STEPPED_TYPES: another with its type, name and state; or itself, if there can be none."""
    if inspect.isgenerator(steps):
        state = inspect.getgeneratorstate(steps)
        if state == inspect.GEN_CLOSED:
            return steps
        has_begun = state == inspect.GEN_SUSPENDED
        make: Any = in_steps if inspect.isawaitable(steps) else _generator
        outer = make(region, steps, has_begun)
        if has_begun:
            next(outer)
    elif inspect.iscoroutine(steps):
        if inspect.getcoroutinestate(steps) != inspect.CORO_CREATED:
            return steps
        outer = _coroutine(region, _Closing(steps))
    else:
        outer = asynchronous_generator(region, lambda: steps)()
    outer.__name__, outer.__qualname__ = steps.__name__, steps.__qualname__
    return outer
