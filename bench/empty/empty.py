"""An empty region inside another, with perfregion's markers or, given an argument, PyPI's nvtx."""

import importlib
import sys

module, function = ("nvtx", "annotate") if sys.argv[1:] else ("perfregion", "region")
region = getattr(importlib.import_module(module), function)
for _ in range(1001):
    with region("outer"), region("empty"):
        pass
