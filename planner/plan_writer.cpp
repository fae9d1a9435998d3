#include "planner/plan_writer.hpp"

#include <stdexcept>

#include "binary/files/elf_file.hpp"

namespace perfregion::planner {

PlanWriter::PlanWriter() : block_(sizeof head, '\0') { head.is_final = 1; }

uint32_t PlanWriter::append(const void* bytes, size_t size, size_t alignment) {
    const size_t offset = (block_.size() + alignment - 1) / alignment * alignment;
    if (offset + size > INT32_MAX) throw std::length_error("the plan is too large");
    block_.resize(offset);
    if (size != 0) block_.append(static_cast<const char*>(bytes), size);
    return static_cast<uint32_t>(offset);
}

plan::Bytes PlanWriter::add_bytes(const void* bytes, size_t size) {
    return {append(bytes, size, alignof(plan::FilePlan)), static_cast<uint32_t>(size)};
}

void PlanWriter::warn(std::string_view kind, std::string_view message) {
    warnings_.push_back({add(kind), add(message)});
}

void PlanWriter::identify(const binary::ElfFile& file) {
    std::vector<plan::Expected> notes;
    for (const GElf_Phdr& segment : file.segments()) {
        if (segment.p_type != PT_NOTE) continue;
        const auto bytes = file.bytes(segment.p_vaddr, segment.p_filesz);
        if (!bytes.empty()) notes.push_back({segment.p_vaddr, add(bytes)});
    }
    head.identity = add(notes);
}

std::string PlanWriter::finish() {
    head.magic = plan::kMagic;
    head.warnings = add(warnings_);
    head.size = append(nullptr, 0, alignof(plan::FilePlan));
    std::memcpy(block_.data(), &head, sizeof head);
    return std::move(block_);
}

}  // namespace perfregion::planner
