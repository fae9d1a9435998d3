/* Given to the compiler with -include, this turns a program's markers into PAPI's high-level ones. */
#define PERFREGION_NO_SHORT_NAMES
#include <papi.h>
#include <perfregion.h>

#undef perfregion_begin
#undef perfregion_end
#define perfregion_begin(name) PAPI_hl_region_begin(name)
#define perfregion_end(name) PAPI_hl_region_end(name)
#define region_begin(name) PAPI_hl_region_begin(name)
#define region_end_ops(name, ops) PAPI_hl_region_end(name)
