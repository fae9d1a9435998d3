# This file is in PREFIX/lib/cmake/perfregion. The real path matters where /lib is a link to /usr/lib.
get_filename_component(perfregion_PREFIX "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(perfregion_PREFIX "${perfregion_PREFIX}/../../.." ABSOLUTE)

include("${CMAKE_CURRENT_LIST_DIR}/perfregion-targets.cmake")
perfregion_import_markers("${perfregion_PREFIX}/include" "${perfregion_PREFIX}/include")

if(EXISTS "${perfregion_PREFIX}/bin/perfregion" AND NOT TARGET perfregion::perfregion)
  add_executable(perfregion::perfregion IMPORTED GLOBAL)
  set_property(TARGET perfregion::perfregion PROPERTY IMPORTED_LOCATION "${perfregion_PREFIX}/bin/perfregion")
endif()
