#include "cli/run/sampling/stacks.hpp"

#include <dwarf.h>

#include <cstdlib>
#include <cstring>

#include "binary/code/native.hpp"
#include "common/arch/hooks/frames.hpp"

namespace perfregion::sampling {
namespace {

constexpr size_t kMostFrames = 64;
// Recursion makes ever new stacks. Past this many, a new one keeps only its top.
constexpr size_t kMostWholeStacks = 100'000;
constexpr size_t kFramesOfATop = 4;
constexpr size_t kMostDrawn = 24;
constexpr size_t kRegisterCount = std::tuple_size_v<arch::SampledRegisters>;

std::optional<int64_t> offset_of_saved(Dwarf_Frame* frame, int dwarf_register) {
    Dwarf_Op room[3];
    Dwarf_Op* steps = nullptr;
    size_t count = 0;
    if (dwarf_frame_register(frame, dwarf_register, room, &steps, &count) != 0) return std::nullopt;
    if (count == 0 || steps[0].atom != DW_OP_call_frame_cfa) return std::nullopt;
    if (count == 1) return 0;
    if (count != 2 || steps[1].atom != DW_OP_plus_uconst) return std::nullopt;
    return static_cast<int64_t>(steps[1].number);
}

std::optional<uint64_t> word_at(const StackCopy& copy, uint64_t address) {
    const uint64_t offset = address - copy.registers[binary::native::kStackPointer];
    if (offset >= copy.bytes.size() || copy.bytes.size() - offset < sizeof(uint64_t)) return std::nullopt;
    return binary::load<uint64_t>(copy.bytes, offset);
}

}  // namespace

StackCounter::File& StackCounter::file_of(const CodeFile& code) {
    const auto [entry, is_new] = files_.try_emplace(&code);
    File& file = entry->second;
    if (!is_new) return file;
    file.number = static_cast<uint32_t>(counts_.files.size());
    counts_.files.push_back(code.path);
    try {
        file.elf.emplace(code.path, code.path);
        file.table.reset(dwarf_getcfi_elf(file.elf->handle()));
    } catch (const binary::Unreadable&) {
        file.elf.reset();  // stacks end in this file
    }
    return file;
}

std::optional<StackCounter::Rule> StackCounter::read_rule(const File& file, uint64_t address) {
    Dwarf_Frame* frame = nullptr;
    if (!file.table || dwarf_cfi_addrframe(file.table.get(), address, &frame) != 0) return std::nullopt;
    const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(frame, std::free);
    Dwarf_Op* step = nullptr;
    size_t count = 0;
    if (dwarf_frame_cfa(frame, &step, &count) != 0 || count != 1 || step->atom != DW_OP_bregx)
        return std::nullopt;
    if (step->number >= kRegisterCount) return std::nullopt;
    Rule rule;
    rule.frame_register = step->number;
    rule.frame_offset = static_cast<int64_t>(step->number2);
    const int return_column = dwarf_frame_info(frame, nullptr, nullptr, nullptr);
    rule.return_address = offset_of_saved(frame, return_column);
    rule.link_register = static_cast<size_t>(return_column);
    for (size_t number = 0; number < kRegisterCount; ++number) {
        if (const auto offset = offset_of_saved(frame, static_cast<int>(number)))
            rule.saved.emplace_back(number, *offset);
    }
    return rule;
}

void StackCounter::draw(const StackCounts::Frame& frame, const arch::SampledRegisters& registers) {
    StackCounts::Drawn& drawn = counts_.drawn[frame];
    const uint64_t place = random_() % ++drawn.out_of;
    if (drawn.registers.size() < kMostDrawn) {
        drawn.registers.push_back(registers);
    } else if (place < kMostDrawn) {
        drawn.registers[place] = registers;
    }
}

StackCounts::Stack StackCounter::unwind(Code code, const StackCopy& copy, const AddressSpace& space) {
    StackCounts::Stack stack;
    arch::SampledRegisters registers = copy.registers;
    while (code.file != nullptr && stack.size() < kMostFrames) {
        File& file = file_of(*code.file);
        stack.push_back({file.number, code.address});
        draw(stack.back(), registers);
        const auto [entry, is_new] = file.rules.try_emplace(code.address);
        std::optional<Rule>& rule = entry->second;
        if (is_new) rule = read_rule(file, code.address);
        if (!rule) break;

        const uint64_t frame_address = registers[rule->frame_register] + rule->frame_offset;
        const bool has_link = stack.size() == 1 && rule->link_register < kRegisterCount;
        uint64_t returns_to = has_link ? registers[rule->link_register] : 0;
        if (rule->return_address)
            returns_to = word_at(copy, frame_address + *rule->return_address).value_or(0);
        if (returns_to == 0) break;
        // In an epilogue, the rule still names the slots of the registers that have been popped.
        for (const auto& [number, offset] : rule->saved)
            registers[number] = word_at(copy, frame_address + offset).value_or(registers[number]);
        registers[binary::native::kStackPointer] = frame_address;
        code = space.find(arch::without_signature(returns_to) - 1);
    }
    return stack;
}

void StackCounter::add(const Code& sampled, const StackCopy& copy, const AddressSpace& space) {
    if (sampled.is_ours) return;
    StackCounts::Stack stack = unwind(sampled, copy, space);
    if (counts_.samples.size() >= kMostWholeStacks && !counts_.samples.contains(stack))
        stack.resize(std::min(stack.size(), kFramesOfATop));
    ++counts_.samples[stack];
}

}  // namespace perfregion::sampling
