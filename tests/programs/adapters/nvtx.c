/* NVTX's push and pop ranges, in each spelling. */
#include <nvtx3/nvToolsExt.h>
#include <string.h>

#include "../work.h"

NOINLINE void marked(const char* message, size_t units) {
    const struct work work = prepare(units);
    nvtxRangePushA(message);
    perform(work);
    nvtxRangePop();
}

int main(void) {
    if (nvtxRangePushA("outer") != 0) return puts("not measured"), 0;
    for (int call = 0; call < 3; ++call) marked("work", 10);
    char changing[] = "changing";
    CHECK(nvtxRangePushA(changing) == 1);
    memset(changing, 'x', 4);
    CHECK(nvtxRangePushW(L"w\u00e9\u4e2d\U0001f600") == 2 && nvtxRangePushA("outer") == 3);
    for (int depth = 3; depth >= 0; --depth) CHECK(nvtxRangePop() == depth);
    CHECK(nvtxRangePop() < 0);

    nvtxDomainHandle_t domain = nvtxDomainCreateA("io");
    nvtxEventAttributes_t attributes = {.version = NVTX_VERSION, .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE};
    CHECK(nvtxRangePushEx(&attributes) == 0);
    attributes.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    attributes.message.registered = nvtxDomainRegisterStringA(domain, "read");
    CHECK(nvtxDomainRangePushEx(domain, &attributes) == 0);
    CHECK(nvtxRangePop() == 0 && nvtxDomainRangePop(domain) == 0);
    nvtxDomainDestroy(domain);

    for (int depth = 0; depth < 200; ++depth) CHECK(nvtxRangePushA("deep") == depth);
    for (int depth = 199; depth >= 0; --depth) CHECK(nvtxRangePop() == depth);
    nvtxRangeEnd(nvtxRangeStartA("ignored"));
    nvtxMarkA("ignored");
    return 0;
}
