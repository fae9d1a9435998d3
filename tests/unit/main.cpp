// Catch2's runner, for distributions that ship only its header.
#ifdef PERFREGION_OWN_CATCH_MAIN
#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
#endif
