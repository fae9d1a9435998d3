#include "binary/names/fortran.hpp"

#include <algorithm>
#include <array>

#include "binary/names/spelling.hpp"
#include "common/base/strings.hpp"

namespace perfregion::binary {
namespace {

using std::string_view;

bool is_lower_word(string_view text) {
    return !text.empty() &&
           std::ranges::all_of(text, [](char c) { return is_word_character(c) && c == lower_case(c); });
}

// MODULE, a mark, and PROCEDURE. gfortran writes a submodule as MODULE.SUBMODULE.
std::string joined_at(string_view text, string_view mark) {
    const size_t at = text.find(mark);
    if (at == string_view::npos) return {};
    const string_view module = text.substr(0, std::min(at, text.find('.')));
    const string_view procedure = text.substr(at + mark.size());
    if (!is_lower_word(module) || !is_lower_word(first_chars(procedure, procedure.find('.')))) return {};
    return std::string(module).append("::").append(procedure);
}

// Each scope has a capital before it: M for a module, S a submodule, F a host, and P the procedure itself.
std::string flang_name(string_view text) {
    std::string name;
    while (!text.empty()) {
        const char kind = text.front();
        const string_view word = text.substr(1, text.find_first_of("BFMPS.", 1) - 1);
        text = after_chars(text, 1 + word.size());
        if (kind == 'P') return is_lower_word(word) ? name.append(word).append(text) : "";
        // The main program is a host with no name.
        if (!word.empty() && !is_lower_word(word)) return {};
        if ((kind == 'M' || kind == 'F') && !word.empty()) name.append(word).append("::");
    }
    return {};
}

}  // namespace

std::string fortran_scoped_name(string_view symbol) {
    if (symbol.starts_with("__")) return joined_at(symbol.substr(2), "_MOD_");
    if (symbol.starts_with("_QM") || symbol.starts_with("_QF") || symbol.starts_with("_QP"))
        return flang_name(symbol.substr(2));
    return symbol.ends_with('_') ? joined_at(symbol.substr(0, symbol.size() - 1), "_mp_") : "";
}

string_view fortran_plain_name(string_view symbol) {
    if (symbol.empty() || symbol.front() == '_') return {};
    string_view name;
    if (symbol.back() == '_') {
        // -fsecond-underscore gives two to a name that has one inside.
        name = symbol.substr(0, symbol.size() - (symbol.ends_with("__") ? 2 : 1));
    } else if (is_digit(symbol.back())) {
        const size_t dot = symbol.rfind('.');
        if (dot != string_view::npos && parse_unsigned(symbol.substr(dot + 1))) name = symbol.substr(0, dot);
    }
    return is_lower_word(name) ? name : string_view();
}

bool is_sign_of_fortran(string_view name, bool is_source_file) {
    if (!is_source_file)
        return name.starts_with("_gfortran_") || name.starts_with("_FortranA") || name == "for_write_seq_lis";
    const string_view extension = after_chars(name, name.rfind('.'));
    constexpr std::array kExtensions{".f", ".for", ".ftn", ".f77", ".f90", ".f95", ".f03", ".f08", ".f18"};
    return name == "FIRModule" || std::ranges::any_of(kExtensions, [&](string_view known) {
               return equal_ignoring_case(extension, known);
           });
}

}  // namespace perfregion::binary
