// From a symbol to the names that people use.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace perfregion::binary {

// As C++ and Rust do it.
inline bool looks_mangled(std::string_view symbol) {
    return symbol.starts_with("_Z") || symbol.starts_with("_R");
}

enum class Mangling : uint8_t { none, cxx, rust, fortran };

// Of a C function, or of what cannot be demangled, `full` and `name` are the stem itself.
struct Demangled {
    explicit Demangled(std::string_view stem);

    Mangling mangling = Mangling::none;
    std::string full;        // int ns::Box<long>::get[abi:v2]<int>(char) const
    std::string name;        // ns::Box<long>::get<int>
    std::string parameters;  // (char) const
};

// A coroutine only makes its state, and its body is a function of its own: `f.resume` in C++. In Rust that is
// `f::{{closure}}`, as any closure is. Gives the names of `f`, or nothing.
std::optional<Demangled> coroutine_of(const Demangled& body);

}  // namespace perfregion::binary
