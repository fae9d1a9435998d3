file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(perfregion_preload SHARED ${sources})
set_target_properties(perfregion_preload PROPERTIES
  OUTPUT_NAME perfregion
  LIBRARY_OUTPUT_DIRECTORY ${PERFREGION_LIB_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/entry/exports.map)
target_link_libraries(perfregion_preload PRIVATE perfregion_lean perfregion_common perfregion::markers)

# Everything is bound before the first bracket, and libc is the only dependency.
target_link_options(perfregion_preload PRIVATE
  -nodefaultlibs
  LINKER:-z,now,-z,defs,-z,nodelete,--gc-sections
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/entry/exports.map)
target_link_libraries(perfregion_preload PRIVATE c gcc)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Compatible with shadow stacks, with no endbr64 inside the bracket.
  target_compile_options(perfregion_preload PRIVATE -fcf-protection=return)
endif()
target_compile_options(perfregion_preload PRIVATE -fomit-frame-pointer)
set_source_files_properties(support/freestanding.cpp PROPERTIES COMPILE_OPTIONS -ffreestanding)

if(PERFREGION_SANITIZE)
  # Traps need no runtime. The two files left out are the ones whose instructions are counted.
  list(FILTER sources EXCLUDE REGEX "bracket/readers.cpp|life/calibration.cpp")
  set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS
    -fsanitize=undefined -fsanitize-undefined-trap-on-error)
endif()

install(TARGETS perfregion_preload LIBRARY DESTINATION lib)
