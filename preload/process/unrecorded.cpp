#include "preload/process/unrecorded.hpp"

#include <sys/mman.h>

#include "common/base/files.hpp"
#include "common/recording/folder.hpp"
#include "preload/process/process.hpp"

namespace perfregion {
namespace {

layout::ProcessHeader* shared_header;

layout::Unrecorded* place_to_count() {
    if (process != nullptr && process->store.header() != nullptr) return &process->store.header()->unrecorded;
    if (shared_header != nullptr) return &shared_header->unrecorded;
    return process != nullptr ? &process->unreported : nullptr;
}

}  // namespace

void count_unrecorded_in(const sys::File& process_file) {
    if (shared_header != nullptr || !process_file) return;
    const auto header = read_process_header(process_file);
    if (!header || header->run != setup.run.id) return;
    const long memory = sys::call(SYS_mmap, nullptr, sizeof *header, PROT_READ | PROT_WRITE, MAP_SHARED,
                                  process_file.fd(), 0);
    if (!sys::failed(memory)) shared_header = reinterpret_cast<layout::ProcessHeader*>(memory);
}

void count_unrecorded_in_plan() {
    const Path path(setup.run.directory, '/', plan_file_name(setup.run.id));
    count_unrecorded_in(sys::File(path.c_str(), O_RDWR | kOpenCautiously));
}

bool unrecorded_calls_are_reported() { return shared_header != nullptr; }

void count_unrecorded_call(Loss loss) {
    layout::Unrecorded* unrecorded = place_to_count();
    if (unrecorded == nullptr) return;
    if (loss.cause == layout::Unrecorded::failure) unrecorded->error = loss.error;
    if ((unrecorded->causes & loss.cause) == 0)
        __atomic_fetch_or(&unrecorded->causes, loss.cause, __ATOMIC_RELAXED);
    tally(unrecorded->calls);
}

}  // namespace perfregion
