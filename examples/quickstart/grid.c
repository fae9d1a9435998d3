/* Adds up one grid of numbers in two orders. By rows it reads memory as it lies; by columns each number is in
 * another cache line. scripts/quickstart profiles it.
 */
#include <perfregion.h>

enum { kSide = 2048, kCells = kSide * kSide, kPasses = 10 };

static double grid[kSide][kSide];

static void fill(void) {
    region_begin("fill");
    for (int y = 0; y < kSide; ++y)
        for (int x = 0; x < kSide; ++x) grid[y][x] = x + y;
    region_end_ops("fill", kCells);
}

static double sum_by_rows(void) {
    double sum = 0;
    region_begin("by rows");
    for (int y = 0; y < kSide; ++y)
        for (int x = 0; x < kSide; ++x) sum += grid[y][x];
    region_keep(sum);
    region_end_ops("by rows", kCells);
    return sum;
}

static double sum_by_columns(void) {
    double sum = 0;
    region_begin("by columns");
    for (int x = 0; x < kSide; ++x)
        for (int y = 0; y < kSide; ++y) sum += grid[y][x];
    region_keep(sum);
    region_end_ops("by columns", kCells);
    return sum;
}

int main(void) {
    fill();
    for (int pass = 0; pass < kPasses; ++pass) {
        if (sum_by_rows() != sum_by_columns()) return 1;
    }
    return 0;
}
