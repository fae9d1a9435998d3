file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(trampolines ${PROJECT_SOURCE_DIR}/common/arch/hooks/x86_64.S)
  # Compatible with shadow stacks, with no endbr64 inside the bracket.
  set(control_flow -fcf-protection=return)
else()
  set(trampolines ${PROJECT_SOURCE_DIR}/common/arch/hooks/arm64.S)
  set(control_flow -mbranch-protection=none)
endif()
add_library(perfregion_preload SHARED ${sources} ${trampolines})
set_target_properties(perfregion_preload PROPERTIES
  OUTPUT_NAME perfregion
  LIBRARY_OUTPUT_DIRECTORY ${PERFREGION_LIB_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/entry/exports.map)
target_link_libraries(perfregion_preload PRIVATE perfregion_lean perfregion_events perfregion::markers)
if(TARGET perfregion::libunwind)  # its header only
  target_compile_definitions(perfregion_preload PRIVATE PERFREGION_HAS_LIBUNWIND)
  target_link_libraries(perfregion_preload PRIVATE perfregion::libunwind)
endif()

# Everything is bound before the first bracket, and glibc is the only dependency.
target_link_options(perfregion_preload PRIVATE
  -nodefaultlibs
  LINKER:-z,now,-z,defs,-z,nodelete,--gc-sections
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/entry/exports.map)
# See support/libc.cpp.
target_link_options(perfregion_preload PRIVATE
  LINKER:--wrap=on_exit,--wrap=__register_atfork,--wrap=dlmopen,--wrap=dlvsym,--wrap=__getauxval)
include(${PROJECT_SOURCE_DIR}/cmake/old_glibc.cmake)
target_link_libraries(perfregion_preload PRIVATE perfregion_old_glibc c gcc)

target_compile_options(perfregion_preload PRIVATE ${control_flow} -fomit-frame-pointer)
# This pass moves a marker's arguments to other registers, which costs two instructions inside the bracket.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 15)
  target_compile_options(perfregion_preload PRIVATE -fno-late-combine-instructions)
endif()
set_source_files_properties(support/freestanding.cpp PROPERTIES COMPILE_OPTIONS -ffreestanding)

# The markers' own code is compiled a file at a time, so that nothing from a slow path is inlined into them.
perfregion_compile_by_folder(perfregion_preload)
set(apart ${sources})
list(FILTER apart EXCLUDE REGEX "preload/(adapters|callers|patching|planning)/[^/]*$")
set_source_files_properties(${apart} ${trampolines} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(PERFREGION_SANITIZE)
  # Traps need no runtime. The files left out are the ones whose instructions are counted.
  list(FILTER sources EXCLUDE REGEX "bracket/readers.cpp|hooks/calls.cpp|calibration/")
  set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS
    -fsanitize=undefined -fsanitize-undefined-trap-on-error $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize=function>)
endif()

install(TARGETS perfregion_preload LIBRARY DESTINATION lib)
