if(NOT PERFREGION_BUILD_CLI)
  return()
endif()

add_subdirectory(unit)
