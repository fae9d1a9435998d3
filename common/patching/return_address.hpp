// Finds the functions that would notice that they return to a stub.
#pragma once
#include "common/patching/dynamic.hpp"
#include "common/symbols/object.hpp"

namespace perfregion::patching {

class ReturnAddressCheck {
public:
    ReturnAddressCheck(const symbols::Object& object, const Dynamic& dynamic);

    // Why the function must keep its return address, or null.
    const char* objection(const symbols::Function& function) const;

private:
    // A function, and those of its object that it leaves for by tail calls, which inherit the address.
    struct Chain {
        static constexpr size_t kLongest = 8;
        uint64_t entries[kLongest];
        size_t size;
        void add(uint64_t entry);
    };

    const char* inspect(const symbols::Function& function, Chain& chain) const;
    bool is_watched_slot(uint64_t address) const;
    uint64_t slot_of_plt_entry(uint64_t address) const;

    const symbols::Object& object_;
    symbols::List<uint64_t> watched_slots_;  // in the GOT, of dlsym, setjmp and the like
};

}  // namespace perfregion::patching
