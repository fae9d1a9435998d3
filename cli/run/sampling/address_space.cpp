#include "cli/run/sampling/address_space.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>

#include "binary/files/elf_file.hpp"
#include "common/base/strings.hpp"

namespace perfregion::sampling {
namespace {

constexpr const char* kVdsoMapping = "[vdso]";
constexpr const char* kVdsoName = "linux-vdso.so.1";  // as the loader, and so the library, calls it

constexpr std::string_view kDeleted = " (deleted)";

std::string readable_path(pid_t process, const std::string& path) {
    std::error_code error;
    std::string program = fmt::format("/proc/{}/exe", process);
    if (path.ends_with(kDeleted) && std::filesystem::read_symlink(program, error) == path) return program;
    // The path starts at the process's root, which may not be ours.
    const std::string in_its_root = fmt::format("/proc/{}/root{}", process, path);
    return std::filesystem::exists(in_its_root, error) ? in_its_root : path;
}

void read_headers(const std::string& path, CodeFile& file) {
    try {
        const binary::ElfFile elf(path, path);
        file.build_id = fmt::format("{:02x}", fmt::join(elf.build_id(), ""));
        for (const Elf64_Phdr& segment : elf.segments()) {
            if (segment.p_type == PT_LOAD) file.segments.push_back(segment);
        }
    } catch (const binary::Unreadable&) {
        file.segments.clear();  // the report says that it cannot name this file's functions
    }
}

}  // namespace

uint64_t CodeFile::address_of(uint64_t file_offset) const {
    for (const Elf64_Phdr& segment : segments) {
        if (file_offset - segment.p_offset < segment.p_filesz)
            return file_offset - segment.p_offset + segment.p_vaddr;
    }
    return file_offset;
}

CodeFiles::CodeFiles(const std::string& library, const std::string& planner)
    : library_(identity_of(library)), planner_(identity_of(planner)) {}

CodeFiles::Identity CodeFiles::identity_of(const std::string& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
    return {status.st_dev, status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

const CodeFile* CodeFiles::find(pid_t process, const std::string& path) {
    const bool is_anonymous =
        path.starts_with("//") || path.starts_with("/memfd:") || path.starts_with("/dev/zero");
    if (is_anonymous || !(path.starts_with('/') || path == kVdsoMapping)) return nullptr;
    const std::string readable = readable_path(process, path);
    Identity identity = identity_of(readable);
    if (identity == Identity{}) identity = identity_of(path);  // the process has just ended
    const auto [found, is_new] = files_.try_emplace({path, identity});
    CodeFile& file = found->second;
    if (!is_new) return &file;
    file.path = path == kVdsoMapping ? kVdsoName : path;
    if (path.ends_with(kDeleted)) file.path.resize(path.size() - kDeleted.size());
    if (identity == Identity{}) return &file;
    if (identity == library_) file.role = CodeFile::Role::library_of_ours;
    if (identity == planner_) file.role = CodeFile::Role::planner;
    read_headers(identity_of(path) == identity ? path : readable, file);
    return &file;
}

void AddressSpace::split_at(uint64_t address) {
    auto after = ranges_.lower_bound(address);
    if (after == ranges_.begin()) return;
    auto& [start, range] = *--after;
    if (range.end <= address) return;
    ranges_[address] = {range.end, range.file_offset + (address - start), range.file};
    range.end = address;
}

void AddressSpace::add(const Mapped& mapped, const CodeFile* file) {
    const uint64_t end = mapped.start + mapped.bytes;
    if (end <= mapped.start) return;
    split_at(mapped.start);
    split_at(end);
    ranges_.erase(ranges_.lower_bound(mapped.start), ranges_.lower_bound(end));
    ranges_[mapped.start] = {end, mapped.file_offset, file};
    if (file != nullptr && file->role == CodeFile::Role::planner) is_planner_ = true;
}

void AddressSpace::add_present_mappings(pid_t process, CodeFiles& files) {
    std::ifstream maps(fmt::format("/proc/{}/maps", process));
    for (std::string line; std::getline(maps, line);) {
        std::string_view rest = line;
        const auto start = parse_unsigned(take_field(rest, '-'), 16);
        const auto end = parse_unsigned(take_field(rest, ' '), 16);
        const bool is_executable = take_field(rest, ' ').find('x') != std::string_view::npos;
        const auto file_offset = parse_unsigned(take_field(rest, ' '), 16);
        take_field(rest, ' ');  // the device
        take_field(rest, ' ');  // the inode
        if (!start || !end || !file_offset || !is_executable) continue;
        const Mapped mapped{*start, *end - *start, *file_offset, std::string(trimmed(rest))};
        add(mapped, files.find(process, mapped.path));
    }
}

Code AddressSpace::find(uint64_t address) const {
    constexpr Code kOurs{nullptr, 0, true, true};
    if (is_planner_) return kOurs;
    auto after = ranges_.upper_bound(address);
    if (after == ranges_.begin() || (--after)->second.end <= address) return {nullptr, address};
    const auto& [start, range] = *after;
    if (range.file == nullptr) {
        auto own = own_code_.upper_bound(address);
        const bool is_ours = own != own_code_.begin() && address < (--own)->second;
        return is_ours ? kOurs : Code{nullptr, address, true};
    }
    if (range.file->role != CodeFile::Role::program) return kOurs;
    return {range.file, range.file->address_of(address - start + range.file_offset), true};
}

}  // namespace perfregion::sampling
