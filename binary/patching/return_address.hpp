// Finds the functions that would notice that they return to a stub.
#pragma once
#include <vector>

#include "binary/files/object.hpp"

namespace perfregion::binary {

class ReturnAddressCheck {
public:
    explicit ReturnAddressCheck(const Object& object);

    // Why the function must keep its return address, or null.
    const char* objection(const Function& function) const;

private:
    // A function, and those of its object that it leaves for by tail calls, which inherit the address.
    using Chain = std::vector<uint64_t>;

    const char* inspect(const Function& function, Chain& chain) const;
    bool is_watched_slot(uint64_t address) const;

    const Object& object_;
    std::vector<uint64_t> watched_slots_;  // in the GOT, of dlsym, setjmp and the like
};

}  // namespace perfregion::binary
