option(PERFREGION_WERROR "Treat warnings as errors" OFF)
option(PERFREGION_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

string(CONCAT PERFREGION_RELEASE_OFFER "Or use the release, which has every feature and needs no root and no package: "
  "`scripts/release` makes it. See docs/guides/install.md.")
if((CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 11)
   OR (CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 14))
  message(FATAL_ERROR "perfregion needs GCC 11 or Clang 14, or later, and ${CMAKE_CXX_COMPILER} is version "
    "${CMAKE_CXX_COMPILER_VERSION}. Name another in CC and CXX, and configure in a new folder.\n"
    "${PERFREGION_RELEASE_OFFER}")
endif()

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# What all of the project's own code is built with. Includes are spelled from the top of the tree.
add_library(perfregion_options INTERFACE)
target_include_directories(perfregion_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(perfregion_options INTERFACE -Wall -Wextra $<$<BOOL:${PERFREGION_WERROR}>:-Werror>)

# For code that runs inside other people's processes: no C++ runtime, no vector register, nothing
# exported. Always optimised, since the markers rely on tail calls.
set(no_vectors -mgeneral-regs-only)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(no_vectors -mno-sse -mno-mmx)  # it rejects the standard headers' long double without x87
endif()
add_library(perfregion_lean INTERFACE)
target_link_libraries(perfregion_lean INTERFACE perfregion_options)
target_compile_options(perfregion_lean INTERFACE
  -O2 -fPIC -fvisibility=hidden ${no_vectors} -ffunction-sections -fdata-sections
  -fno-stack-protector -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS
  $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-rtti -fno-threadsafe-statics>)

# For code that runs outside them, in ordinary C++. -O3 gains nothing there and takes long.
add_library(perfregion_ordinary INTERFACE)
target_link_libraries(perfregion_ordinary INTERFACE perfregion_options)
target_compile_options(perfregion_ordinary INTERFACE $<$<CONFIG:Release>:$<IF:$<BOOL:${PERFREGION_SANITIZE}>,-O0,-O2>>)
# GCC 12 sees an overlap in every `"text" + std::string` (GCC bug 105329).
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12[.]")
  target_compile_options(perfregion_ordinary INTERFACE -Wno-restrict)
endif()

# Compiles each folder of a target's sources as one translation unit: library headers take most of the time.
option(PERFREGION_UNITY "Compile most sources a folder at a time" ON)
function(perfregion_compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(REPLACE "${CMAKE_CURRENT_SOURCE_DIR}" "all" folder "${folder}")
    string(MAKE_C_IDENTIFIER "${folder}" folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${folder}")
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${PERFREGION_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()
