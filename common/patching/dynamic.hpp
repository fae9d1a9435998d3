#pragma once
#include "common/elf/dynamic.hpp"

namespace perfregion::patching {
using elf::Dynamic;
}
