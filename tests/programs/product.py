"""A matrix product, which OpenBLAS shares out among threads that it started as it was loaded."""

import numpy
import perfregion

matrix = numpy.ones((400, 400))
matrix @ matrix
with perfregion.region("product"):
    matrix @ matrix
