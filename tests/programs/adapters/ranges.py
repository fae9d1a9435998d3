"""PyPI's nvtx, and nothing of ours."""

import mmap

import nvtx


@nvtx.annotate()
def descend(depth):
    with nvtx.annotate("step", domain="walk"):
        if depth:
            descend(depth - 1)


for _ in range(3):
    pages = mmap.mmap(-1, 100 * mmap.PAGESIZE)
    nvtx.push_range("touch")
    for page in range(100):
        pages[page * mmap.PAGESIZE] = 1
    nvtx.pop_range()
descend(2)
