file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(perfregion_common STATIC ${sources})
perfregion_compile_by_folder(perfregion_common)
target_link_libraries(perfregion_common PRIVATE perfregion_lean PUBLIC perfregion_options)
