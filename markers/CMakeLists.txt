add_library(perfregion_markers INTERFACE)
add_library(perfregion::markers ALIAS perfregion_markers)
target_include_directories(perfregion_markers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
install(FILES perfregion.h fortran/perfregion.f90 DESTINATION include)
install(FILES rust/Cargo.toml DESTINATION share/perfregion-rust)
install(FILES rust/src/lib.rs DESTINATION share/perfregion-rust/src)

# A wheel takes the package by itself. The default is where Debian's Python looks, under the prefix /usr.
set(PERFREGION_PYTHON_DIR lib/python3/dist-packages CACHE STRING "Where to install the Python module")
if(NOT SKBUILD)
  install(DIRECTORY python/perfregion DESTINATION ${PERFREGION_PYTHON_DIR} PATTERN __pycache__ EXCLUDE)
endif()
