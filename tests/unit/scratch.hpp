// A temporary folder for one test.
#pragma once
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

struct Scratch {
    Scratch() {
        std::string name = std::filesystem::temp_directory_path() / "perfregion-unit-XXXXXX";
        path = std::filesystem::canonical(mkdtemp(name.data()));
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }

    void write(const std::filesystem::path& name, const std::string& bytes) const {
        std::filesystem::create_directories((path / name).parent_path());
        std::ofstream(path / name) << bytes;
    }
    std::string read(const std::filesystem::path& name) const {
        std::ostringstream bytes;
        bytes << std::ifstream(path / name).rdbuf();
        return bytes.str();
    }
    std::set<std::string> list(const std::filesystem::path& folder) const {
        std::set<std::string> names;
        for (const auto& entry : std::filesystem::directory_iterator(path / folder)) {
            names.insert(entry.path().filename());
        }
        return names;
    }

    std::filesystem::path path;
};
