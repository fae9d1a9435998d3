# Under FetchContent or add_subdirectory there are only the markers. This comes before project(), which would
# enable languages and write to the parent's cache.
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include("${CMAKE_CURRENT_LIST_DIR}/packaging/cmake/perfregion-targets.cmake")
  perfregion_import_markers("${CMAKE_CURRENT_LIST_DIR}/markers" "${CMAKE_CURRENT_LIST_DIR}/markers/fortran")
  return()
endif()

cmake_minimum_required(VERSION 3.22)
project(perfregion VERSION 0.1.0 LANGUAGES C CXX ASM)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(PERFREGION_BUILD_CLI "Build the perfregion command" ON)
option(BUILD_TESTING "Build the tests" ON)
option(PERFREGION_HOOKS "Hook functions and loops, which needs Zydis 4 on x86-64" ON)
option(PERFREGION_FUZZ "Build the libFuzzer targets, with clang" OFF)
include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)

# The build tree is laid out as an installation is, so the command finds the library in both.
set(PERFREGION_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(PERFREGION_LIB_DIR ${PROJECT_BINARY_DIR}/lib)

add_subdirectory(markers)
add_subdirectory(common)
add_subdirectory(events)
add_subdirectory(binary)
add_subdirectory(planner)
add_subdirectory(preload)
if(PERFREGION_BUILD_CLI)
  add_subdirectory(cli)
  add_subdirectory(simulator)
endif()
add_subdirectory(packaging)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(PERFREGION_FUZZ)
  add_subdirectory(tests/fuzz)
endif()

include(cmake/features.cmake)
perfregion_list_features()
