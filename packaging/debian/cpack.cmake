# `cpack` in the build folder makes a .deb for the distribution that it runs on.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
if(NOT CPACK_PACKAGE_CONTACT)
  set(CPACK_PACKAGE_CONTACT "The perfregion developers <developers@perfregion.invalid>")
endif()
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "hardware counters for regions of a program")
set(CPACK_PACKAGE_DESCRIPTION [[
perfregion counts instructions, cycles, cache misses and other events between
two markers in a program, or in each call of a function of an unmodified one.
It subtracts its own cost, and can simulate the counts where there is no PMU.

The package has the command, the library that it preloads, and the markers for
C, C++, Fortran and Python.]])

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE gzip)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS python3)
if(TARGET perfregion_simulator)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS valgrind)
endif()
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# What is loaded with dlopen, where dpkg-shlibdeps cannot see it.
set(CPACK_PERFREGION_LOADED libpfm.so.4)
if(TARGET perfregion::libunwind)
  list(APPEND CPACK_PERFREGION_LOADED libunwind.so.8)
endif()

set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/depends.cmake)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/conventions.cmake)
include(CPack)
