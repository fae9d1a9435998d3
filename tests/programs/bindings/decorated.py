"""Each kind of thing under the decorator. Those that touch pages do so 100 times."""

import asyncio
import dataclasses
import functools
import inspect
import mmap
import pickle
import types
import typing
import warnings

from perfregion import region


def touch():
    pages = mmap.mmap(-1, 100 * mmap.PAGESIZE)
    for page in range(100):
        pages[page * mmap.PAGESIZE] = 1


def passing(function):
    return lambda *args: function(*args)


def primed(function):
    def start():
        generator = function()
        next(generator)
        return generator

    return start


@region("coroutine")
@passing
async def job(answer):
    await asyncio.sleep(0)
    touch()
    return answer


@region("generator")
@passing
def numbers():
    yield 1
    touch()


@region("primed")
@primed
def doubler():
    value = yield
    touch()
    yield 2 * value


@region("old coroutine")
@passing
@types.coroutine
def old_job():
    yield
    touch()


async def stream(log):
    try:
        sent = yield 1
        await asyncio.sleep(0)
        touch()
        try:
            yield sent
        except KeyError:
            yield "caught"
    finally:
        await asyncio.sleep(0)
        log.append("closed")


def start_task():
    return asyncio.ensure_future(asyncio.sleep(0, "slept"))


@region
class Table:
    def __init__(self, size):
        touch()
        self.size = size


@region
class Inheriting(dict):
    pass


@region
class Empty:
    pass


class Made(Empty):
    def __new__(cls, _argument):
        return super().__new__(cls)


@region
@dataclasses.dataclass
class Point:
    x: int


@region
class Pair(typing.NamedTuple):
    x: int
    y: int


@region
class Text(str):
    pass


async def coroutines(log, left_open):
    asyncio.get_running_loop().set_exception_handler(lambda _, context: log.append(context))
    running = job(7)
    assert inspect.iscoroutine(running)
    assert running.__name__ == "job"
    assert await asyncio.create_task(running) == 7
    await old_job()

    cancelled = region("cancelled")(passing(asyncio.sleep))
    task = asyncio.create_task(cancelled(1))
    task.cancel()
    await asyncio.wait([task])

    mark = getattr(inspect, "markcoroutinefunction", lambda function: function)
    for starter in (mark(start_task), functools.partial(start_task)):
        measured = region("task")(starter)
        assert inspect.iscoroutinefunction(measured) == inspect.iscoroutinefunction(starter)
        task = measured()
        assert isinstance(task, asyncio.Task)
        assert await task == "slept"

    direct = region("stream")(stream)
    assert inspect.isasyncgenfunction(direct)
    for items in (direct(log), region("passed stream")(passing(stream))(log)):
        assert [await items.asend(None), await items.asend(5), await items.athrow(KeyError())] == [
            1,
            5,
            "caught",
        ]
        left_open.append(items)
    assert [item async for item in region("whole stream")(stream)([])] == [1, None]


def generators():
    assert not inspect.isawaitable(generator := numbers())
    assert list(generator) == [1]
    assert doubler().send(4) == 8
    shared = (number for number in range(3))
    assert region("shared")(lambda: shared)() is shared


def classes():
    assert isinstance(table := Table(3), Table)
    assert pickle.loads(pickle.dumps(table)).size == 3
    assert list(inspect.signature(Table).parameters) == ["size"]
    assert Inheriting(self=1) == {"self": 1}
    assert Text("a") == "a"
    assert Pair(1, y=2) == (1, 2)
    assert isinstance(Empty(), Empty)
    assert isinstance(Made(1), Empty)
    assert Point(1).x == 1
    assert region("built in")(dict)(a=1) == {"a": 1}


with warnings.catch_warnings(record=True) as warned:
    warnings.simplefilter("always")
    log, left_open = [], []
    asyncio.run(coroutines(log, left_open))
    generators()
    classes()
    region("forgotten")(passing(asyncio.sleep))(0)
print(log, [str(warning.message) for warning in warned])
