import asyncio
import contextlib
import mmap
import multiprocessing
import threading

import perfregion


@perfregion.region
def descend(depth):
    """Its own text."""
    with perfregion.region("step"):
        below = descend(depth - 1) if depth else 0
    with perfregion.region("after"):
        return below + 1


@perfregion.region("generator", ops=5)
def generate():
    try:
        yield 1
    except KeyError:
        return (yield 2)


@perfregion.region("coroutine")
async def wait():
    with perfregion.region("inside"):
        pass
    return await asyncio.sleep(0, "done")


def enter(region):
    with region:
        pass


def touch():
    pages = mmap.mmap(-1, 100 * mmap.PAGESIZE)
    with perfregion.region("touch") as call:
        for page in range(100):
            pages[page * mmap.PAGESIZE] = 1
        call.ops = 100


if __name__ == "__main__":
    half_done = generate()
    assert (next(half_done), half_done.throw(KeyError())) == (1, 2)
    for _ in range(3):
        touch()
    thread = threading.Thread(target=touch)
    thread.start()
    thread.join()
    child = multiprocessing.get_context("spawn").Process(target=enter, args=[perfregion.region("pickled", 7)])
    child.start()
    child.join()
    with contextlib.suppress(KeyError), perfregion.region("raises \udcff \u4e2d"):
        raise KeyError
    print(descend(3), descend.__doc__, list(generate()), asyncio.run(wait()), child.exitcode)
    for bad in ([3], ["x", -1], ["x", 0.5], [staticmethod(touch)]):
        try:
            perfregion.region(*bad)
        except (TypeError, ValueError) as error:
            print(type(error).__name__)
