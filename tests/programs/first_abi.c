/* A program as the first header built it, before the interface had `last`. Never update this copy. */
#include <stdint.h>

struct first_abi {
    uint64_t size;
    void (*begin)(const char* name);
    void (*end)(const char* name, uint64_t ops);
};

extern const struct first_abi perfregion_abi_v1 __attribute__((weak));

int main(void) {
    const struct first_abi* library = &perfregion_abi_v1;
    if (!library || library->size < sizeof *library) return 1;
    for (int i = 0; i < 20; ++i) {
        library->begin("old");
        library->end("old", 3);
    }
    return 0;
}
