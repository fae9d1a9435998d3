/* NVTX's payload ranges among plain ones; or, with an argument, each way in which a payload holds a message.
 */
#include <nvtx3/nvToolsExtPayload.h>
#include <string.h>
#include <uchar.h>

#include "../work.h"

#define FLAG(name) NVTX_PAYLOAD_ENTRY_FLAG_##name
#define TYPE(name) .type = NVTX_PAYLOAD_ENTRY_TYPE_##name
#define FIELD(name) NVTX_PAYLOAD_SCHEMA_ATTR_FIELD_##name
#define MESSAGE(more) \
    .flags = FLAG(EVENT_MESSAGE) | (more)  // NOLINT(bugprone-macro-parentheses): a designator
#define ENTRIES(...)                           \
    (nvtxPayloadSchemaEntry_t[]){__VA_ARGS__}, \
        sizeof((nvtxPayloadSchemaEntry_t[]){__VA_ARGS__}) / sizeof(nvtxPayloadSchemaEntry_t)
#define SCHEMA(...) registered(ENTRIES(__VA_ARGS__), 0, 0)
#define RANGE(schema, value) range(&(nvtxPayloadData_t){schema, sizeof(value), &(value)}, 1)

static nvtxDomainHandle_t domain;

static uint64_t registered(const nvtxPayloadSchemaEntry_t* entries, size_t count, size_t packing,
                           uint64_t id) {
    const nvtxPayloadSchemaAttr_t attributes = {.fieldMask = FIELD(TYPE) | FIELD(ENTRIES) |
                                                             FIELD(NUM_ENTRIES) | FIELD(ALIGNMENT) |
                                                             (id != 0 ? FIELD(SCHEMA_ID) : 0),
                                                .type = NVTX_PAYLOAD_SCHEMA_TYPE_DYNAMIC,
                                                .entries = entries,
                                                .numEntries = count,
                                                .packAlign = packing,
                                                .schemaId = id};
    return nvtxPayloadSchemaRegister(domain, &attributes);
}

static void range(const nvtxPayloadData_t* payloads, size_t count) {
    CHECK(nvtxRangePushPayload(domain, payloads, count) == 0 && nvtxRangePopPayload(domain, NULL, 0) == 0);
}

static void messages(void) {
    const uint64_t pointer = SCHEMA({TYPE(UINT8)}, {MESSAGE(0), TYPE(CSTRING)});
    struct Pointing {
        uint8_t before;
        const char* text;
    } pointing = {1, "pointer"}, null = {1, NULL};
    RANGE(pointer, pointing);
    RANGE(SCHEMA({MESSAGE(0), TYPE(CSTRING), .arrayOrUnionDetail = 5}), "fixed and more");
    const uint64_t ended = SCHEMA({MESSAGE(FLAG(ARRAY_ZERO_TERMINATED)), TYPE(CSTRING_UTF8)});
    RANGE(ended, "ended\0and more");
    range(&(nvtxPayloadData_t){ended, 3, "cut short"}, 1);
    struct {
        uint16_t length;
        char text[20];
    } counted = {7, "counted and more"};
    RANGE(SCHEMA({TYPE(UINT16)}, {MESSAGE(FLAG(ARRAY_LENGTH_INDEX)), TYPE(CSTRING)}), counted);
    nvtxStringHandle_t handle = nvtxDomainRegisterStringA(domain, "registered");
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the payload is the pointer
    RANGE(SCHEMA({MESSAGE(0), TYPE(NVTX_REGISTERED_STRING_HANDLE)}), handle);
    const char16_t* utf16 = u"w\u00e9\U0001f600";
    RANGE(SCHEMA({MESSAGE(FLAG(POINTER) | FLAG(ARRAY_ZERO_TERMINATED)), TYPE(CSTRING_UTF16)}), utf16);
    RANGE(SCHEMA({MESSAGE(FLAG(ARRAY_FIXED_SIZE)), TYPE(CSTRING_UTF32), .arrayOrUnionDetail = 4}), U"wider");

    struct __attribute__((packed)) {
        char before;
        const char* text;
    } packed = {1, "packed"};
    const uint64_t own_id = NVTX_PAYLOAD_SCHEMA_ID_STATIC_START + 5;
    CHECK(registered(ENTRIES({TYPE(CHAR)}, {MESSAGE(0), TYPE(CSTRING)}), 1, own_id) == own_id);
    RANGE(own_id, packed);

    const nvtxPayloadEnumAttr_t colours = {.fieldMask = NVTX_PAYLOAD_ENUM_ATTR_FIELD_ENTRIES |
                                                        NVTX_PAYLOAD_ENUM_ATTR_FIELD_NUM_ENTRIES |
                                                        NVTX_PAYLOAD_ENUM_ATTR_FIELD_SIZE,
                                           .entries = &(nvtxPayloadEnum_t){.name = "red"},
                                           .numEntries = 1,
                                           .sizeOfEnum = 4};
    struct {
        short three[3];
        struct Pointing inner;
        uint32_t colour;
        char text[8];
    } behind = {.text = "behind"};
    RANGE(SCHEMA({.flags = FLAG(ARRAY_FIXED_SIZE), TYPE(SHORT), .arrayOrUnionDetail = 3}, {.type = pointer},
                 {.type = nvtxPayloadEnumRegister(domain, &colours)},
                 {MESSAGE(0), TYPE(CSTRING), .arrayOrUnionDetail = 8}),
          behind);
    struct {
        float before;
        struct Pointing inner;
    } nested = {1, {1, "nested"}};
    RANGE(SCHEMA({TYPE(FLOAT)}, {.type = pointer}), nested);

    const nvtxPayloadSchemaEntry_t varying = {.flags = FLAG(ARRAY_ZERO_TERMINATED), TYPE(CSTRING)};
    RANGE(SCHEMA(varying, {MESSAGE(FLAG(ARRAY_ZERO_TERMINATED)), TYPE(CSTRING), .offset = 4}), "one\0placed");
    range(
        (nvtxPayloadData_t[]){
            {ended, 6, "first"}, {ended, 5, "last"}, {NVTX_TYPE_PAYLOAD_SCHEMA_RAW, 4, "raw"}},
        3);

    nvtxEventAttributes_t attributes = {.version = NVTX_VERSION,
                                        .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                        .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                        .message.ascii = "attribute"};
    nvtxPayloadRangePush(domain, &attributes, ended, "override", 9);
    CHECK(nvtxDomainRangePop(domain) == 0);
    nvtxPayloadRangePush(domain, &attributes, SCHEMA({TYPE(CHAR)}), "x", 1);
    CHECK(nvtxDomainRangePop(domain) == 0);

    /* These have no message that can be found. */
    RANGE(SCHEMA(varying, {MESSAGE(FLAG(ARRAY_ZERO_TERMINATED)), TYPE(CSTRING)}), "one\0two");
    RANGE(pointer, null);
    RANGE(own_id + 1, pointing);
    range(&(nvtxPayloadData_t){pointer, sizeof pointing - 1, &pointing}, 1);
    range(NULL, 0);
}

NOINLINE void mixed(uint64_t schema) {
    const nvtxPayloadData_t pushed = {schema, 7, "pushed"}, both = {schema, 5, "both"};
    const struct work first = prepare(2), second = prepare(2), third = prepare(2);
    nvtxRangePushPayload(NULL, &pushed, 1);
    perform(first);
    CHECK(nvtxRangePop() == 1);
    nvtxRangePushA("popped");
    perform(second);
    CHECK(nvtxRangePopPayload(NULL, NULL, 0) == 1);
    nvtxRangePushPayload(NULL, &both, 1);
    perform(third);
    CHECK(nvtxRangePopPayload(NULL, &pushed, 1) == 1);
}

int main(int argc, char** argv) {
    (void)argv;
    if (!nvtxDomainIsEnabled(NULL)) return puts("not measured"), 0;
    if (argc > 1) return domain = nvtxDomainCreateA("io"), messages(), 0;

    const uint64_t schema = SCHEMA({MESSAGE(FLAG(ARRAY_ZERO_TERMINATED)), TYPE(CSTRING)});
    nvtxRangePushA("outer");
    for (int call = 0; call < 3; ++call) mixed(schema);
    perform(prepare(100));
    CHECK(nvtxRangePop() == 0 && nvtxRangePopPayload(NULL, NULL, 0) < 0);
    return 0;
}
