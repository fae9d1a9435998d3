// Advice on what to install, in the words of this machine's package manager.
#pragma once
#include <initializer_list>
#include <string>
#include <string_view>

namespace perfregion {

// The command that installs these things, which are named as in packaging/packages.txt.
std::string install_command(std::initializer_list<std::string_view> names);

}  // namespace perfregion
