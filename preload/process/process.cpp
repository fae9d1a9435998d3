#include "preload/process/process.hpp"

namespace perfregion {

constinit Setup setup{};
Process* process;

}  // namespace perfregion
