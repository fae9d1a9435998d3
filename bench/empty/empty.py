"""An empty region inside another, with the markers of the module named: perfregion or nvtx."""

import importlib
import sys

module = sys.argv[1]
region = getattr(importlib.import_module(module), "annotate" if module == "nvtx" else "region")
for _ in range(1001):
    with region("outer"), region("empty"):
        pass
