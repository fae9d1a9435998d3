#include "binary/names/libiberty.hpp"

#define HAVE_DECL_BASENAME 1  // or libiberty declares one that clashes with glibc's
#include <demangle.h>
#include <fmt/format.h>

#include <memory>
#include <stdexcept>

#include "common/base/hash.hpp"

namespace perfregion::binary {
namespace {

// The quick way to demangle takes some 100 bytes of stack for each character of a symbol.
constexpr size_t kLongestOnStack = 8192;
// A symbol refers back to its own parts, so its text can double with every few characters.
constexpr size_t kLongestText = 32768;

// print(callback, context) is one of the entry points that keep their state on the stack, so an exception
// may pass through it.
template <class Print>
std::optional<std::string> printed_by(Print print) try {
    const auto append = [](const char* piece, size_t size, void* to) {
        if (static_cast<std::string*>(to)->append(piece, size).size() > kLongestText)
            throw std::length_error("name");
    };
    std::string text;
    if (print(append, &text) == 0) return std::nullopt;
    return text;
} catch (const std::length_error&) {
    return std::nullopt;
}

// Leaves the scopes and the name. Parts of the tree are shared, so it makes no difference to do it twice.
demangle_component* pruned(demangle_component* part, demangle_component* ellipsis) {
    auto& children = part->u.s_binary;
    switch (part->type) {
    case DEMANGLE_COMPONENT_TYPED_NAME:
    case DEMANGLE_COMPONENT_CONST_THIS:
    case DEMANGLE_COMPONENT_VOLATILE_THIS:
    case DEMANGLE_COMPONENT_REFERENCE_THIS:
    case DEMANGLE_COMPONENT_RVALUE_REFERENCE_THIS:
    case DEMANGLE_COMPONENT_TAGGED_NAME: return pruned(children.left, ellipsis);
    case DEMANGLE_COMPONENT_TEMPLATE:
        children.left = pruned(children.left, ellipsis);
        children.right = ellipsis;
        return part;
    case DEMANGLE_COMPONENT_QUAL_NAME:
    case DEMANGLE_COMPONENT_LOCAL_NAME:
        children.left = pruned(children.left, ellipsis);
        children.right = pruned(children.right, ellipsis);
        return part;
    case DEMANGLE_COMPONENT_LAMBDA: part->u.s_unary_num.sub = ellipsis; return part;
    default: return part;
    }
}

std::optional<std::string> abridged(const std::string& symbol, int options) {
    void* memory = nullptr;
    demangle_component* tree = cplus_demangle_v3_components(symbol.c_str(), options, &memory);
    if (tree == nullptr) return std::nullopt;
    const std::unique_ptr<void, void (*)(void*)> owner(memory, std::free);
    const std::string dots = ellipsis_for(symbol);
    demangle_component ellipsis{};
    cplus_demangle_fill_name(&ellipsis, dots.data(), static_cast<int>(dots.size()));
    tree = pruned(tree, &ellipsis);
    const auto name = printed_by([&](demangle_callbackref append, void* text) {
        return cplus_demangle_print_callback(options, tree, append, text);
    });
    if (!name) return std::nullopt;
    return fmt::format("{}({})", *name, dots);
}

}  // namespace

std::optional<std::string> cxx_declaration(std::string_view symbol) {
    constexpr int kOptions = DMGL_PARAMS | DMGL_NO_RECURSE_LIMIT;
    const std::string terminated(symbol);
    if (symbol.size() <= kLongestOnStack) {
        auto text = printed_by([&](demangle_callbackref append, void* to) {
            return cplus_demangle_v3_callback(terminated.c_str(), kOptions, append, to);
        });
        if (text) return text;
    }
    return abridged(terminated, kOptions);
}

std::optional<std::string> rust_path(std::string_view symbol) {
    const std::string terminated(symbol);
    return printed_by([&](demangle_callbackref append, void* to) {
        return rust_demangle_callback(terminated.c_str(), DMGL_NO_OPTS, append, to);
    });
}

std::string ellipsis_for(std::string_view whole) {
    return fmt::format("...{:08x}", hash_text(kHashStart, whole) >> 32);
}

}  // namespace perfregion::binary
