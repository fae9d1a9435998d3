// Has members with the markers' names, as LLVM's classes do.
#include <perfregion.h>

struct Operation {
    int region_begin() const { return first; }
    int region_end() const { return first; }
    int first = 0;
};

int main() {
    const Operation operation;
    region_begin("work");
    const int size = operation.region_end() - operation.region_begin();
    region_end("work");
    return size;
}
