"""The preloaded library's markers, or stand-ins that do nothing. perfregion.h describes the table."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable

Word = ctypes.c_uint64

_SCOPED_AND_LASTING = 1 | 2


class _Table(ctypes.Structure):
    # PYFUNCTYPE keeps the interpreter's lock, so that a marker is no occasion to switch threads.
    # Declaring the markers' arguments would convert them inside the region.
    _fields_ = (
        ("size", ctypes.c_uint64),
        ("begin", ctypes.PYFUNCTYPE(None)),
        ("end", ctypes.PYFUNCTYPE(None)),
        ("last", ctypes.c_void_p),
        ("name", ctypes.PYFUNCTYPE(ctypes.c_size_t, ctypes.c_char_p, ctypes.c_uint64, ctypes.c_uint32)),
    )


def _find_table() -> _Table | None:
    try:
        table = _Table.in_dll(ctypes.CDLL(None), "perfregion_abi_v1")
    except (OSError, TypeError, ValueError):
        return None
    return table if table.size >= ctypes.sizeof(_Table) else None


_table = _find_table()

# These functions read the table at each call, since the first marker changes it.
begin: Callable[[Word], None] = _table.begin if _table else lambda name: None
end: Callable[[Word, Word], None] = _table.end if _table else lambda name, ops: None


@functools.lru_cache(maxsize=4096)
def name_of(text: str) -> Word:
    encoded = text.encode(errors="backslashreplace")
    return Word(_table.name(encoded, len(encoded), _SCOPED_AND_LASTING) if _table else 0)
