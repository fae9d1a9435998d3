file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(perfregion_events STATIC ${sources})
perfregion_compile_by_folder(perfregion_events)
target_link_libraries(perfregion_events PRIVATE perfregion_lean PUBLIC perfregion_common)
