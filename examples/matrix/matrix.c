/* Multiplies two matrices twice, with the loops in two orders, and leaves the comparison to `diff`. ROWS
 * limits the product to its first rows, which shortens the run and keeps the counts of each operation.
 *
 *     cc -O2 -I markers examples/matrix/matrix.c -o matrix
 *     perfregion run -e cache ./matrix [SIZE [ROWS]]
 *     perfregion diff --regions naive interchanged
 */
#include <perfregion.h>
#include <stdio.h>
#include <stdlib.h>

/* A column of 1000 touches 64,000 bytes of cache lines, more than a 48 KiB L1 holds. One of 500 fits. */
enum { kDefaultSize = 1000, kLargestSize = 20000 };

/* Walks down a column of b: another cache line at every step. */
static void naive(float* product, const float* a, const float* b, size_t n, size_t rows) {
    region_begin("naive");
    for (size_t i = 0; i < rows; ++i)
        for (size_t j = 0; j < n; ++j)
            for (size_t k = 0; k < n; ++k) product[i * n + j] += a[i * n + k] * b[k * n + j];
    region_end_ops("naive", rows * n * n);
}

/* Walks along a row of b: another cache line at every 16th step. */
static void interchanged(float* product, const float* a, const float* b, size_t n, size_t rows) {
    region_begin("interchanged");
    for (size_t i = 0; i < rows; ++i)
        for (size_t k = 0; k < n; ++k)
            for (size_t j = 0; j < n; ++j) product[i * n + j] += a[i * n + k] * b[k * n + j];
    region_end_ops("interchanged", rows * n * n);
}

/* Small whole numbers, so that every sum is exact. */
static float* new_matrix(size_t n, unsigned values) {
    float* matrix = malloc(n * n * sizeof *matrix);
    if (!matrix) {
        perror("matrix");
        exit(1);
    }
    for (size_t i = 0; i < n * n; ++i) matrix[i] = (float)(i % values + 1);
    return matrix;
}

int main(int argc, char** argv) {
    char *rest = "", *rest_of_rows = "";
    const long n = argc > 1 ? strtol(argv[1], &rest, 10) : kDefaultSize;
    const long rows = argc > 2 ? strtol(argv[2], &rest_of_rows, 10) : n;
    if (argc > 3 || *rest || *rest_of_rows || n > kLargestSize || rows < 1 || rows > n) {
        fprintf(stderr, "usage: matrix [SIZE, from 1 to %d [ROWS, from 1 to SIZE]]\n", kLargestSize);
        return 2;
    }
    float *a = new_matrix(n, 7), *b = new_matrix(n, 11), *first = new_matrix(n, 1),
          *second = new_matrix(n, 1);

    naive(first, a, b, n, rows);
    interchanged(second, a, b, n, rows);
    int differ = 0;
    for (long i = 0; i < n * n; ++i) differ |= first[i] != second[i];
    puts(differ ? "the products differ" : "the products are equal");
    free(a), free(b), free(first), free(second);
    return differ;
}
