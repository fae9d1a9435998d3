import asyncio
import contextlib
import mmap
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
    with perfregion.region("inside"):
        return (yield 1)


@perfregion.region("coroutine")
async def wait():
    with perfregion.region("inside"):
        return await asyncio.sleep(0, "done")


def touch():
    pages = mmap.mmap(-1, 100 * mmap.PAGESIZE)
    with perfregion.region("touch") as call:
        for page in range(100):
            pages[page * mmap.PAGESIZE] = 1
        call.ops = 100


for _ in range(3):
    touch()
thread = threading.Thread(target=touch)
thread.start()
thread.join()
with contextlib.suppress(KeyError), perfregion.region("raises \udcff \u4e2d"):
    raise KeyError
print(descend(3), descend.__doc__, list(generate()), asyncio.run(wait()))
for bad in (
    lambda: perfregion.region(3),
    lambda: perfregion.region("x", -1),
    lambda: perfregion.region("x", 0.5),
):
    try:
        bad()
    except (TypeError, ValueError) as error:
        print(type(error).__name__)
