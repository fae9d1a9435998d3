// Writes a line for each group of hardware events, when it first loses a member or the run ends.
#pragma once
#include <fstream>

#include "tests/steppmu/event.hpp"

class GroupLog {
public:
    explicit GroupLog(const char* path) {
        if (path) file_.open(path);
    }

    void write(Event& leader) {
        if (!file_.is_open() || !leader.modelled() || leader.logged) return;
        file_ << std::dec << leader.time_enabled << ' ' << leader.time_running << ' ' << core_of(leader.attr);
        for (Event* member : leader.members) {
            if (member->modelled()) file_ << " 0x" << std::hex << member->meaning.code;
            member->logged = true;
        }
        file_ << '\n';
    }

private:
    std::ofstream file_;
};
