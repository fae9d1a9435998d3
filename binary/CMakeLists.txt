file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(perfregion_binary STATIC ${sources})
perfregion_compile_by_folder(perfregion_binary)
target_link_libraries(perfregion_binary
  PUBLIC perfregion_options fmt::fmt perfregion::libdw perfregion::libelf
  PRIVATE perfregion_ordinary perfregion::zlib perfregion::liblzma perfregion::libzstd perfregion::libiberty)

# Without it, x86-64 functions are refused with that reason.
if(TARGET perfregion::Zydis)
  target_compile_definitions(perfregion_binary PUBLIC PERFREGION_HAS_ZYDIS)
  target_link_libraries(perfregion_binary PRIVATE perfregion::Zydis)
endif()

# Traps need no runtime. AddressSanitizer's would fail in the planner, which inherits the program's limits and
# its tracer.
if(PERFREGION_SANITIZE)
  target_compile_options(perfregion_binary PRIVATE -fsanitize=undefined -fsanitize-undefined-trap-on-error)
  target_compile_definitions(perfregion_binary PRIVATE _GLIBCXX_ASSERTIONS)
endif()
