// The symbols that Fortran compilers make. Names come out in lower case, as the compilers write them.
#pragma once
#include <string>
#include <string_view>

namespace perfregion::binary {

// `module::procedure`, from gfortran's, flang's or Intel's symbol. Empty for any other symbol.
std::string fortran_scoped_name(std::string_view symbol);

// `solve` for `solve_`, and for gfortran's internal `solve.0`; otherwise empty. C has such symbols too.
std::string_view fortran_plain_name(std::string_view symbol);

// Whether a symbol or a source file's name shows that there is Fortran in the file that has it.
bool is_sign_of_fortran(std::string_view name, bool is_source_file);

}  // namespace perfregion::binary
