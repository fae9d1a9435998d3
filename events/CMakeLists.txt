file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(perfregion_events STATIC ${sources})
perfregion_compile_by_folder(perfregion_events)
target_link_libraries(perfregion_events PRIVATE perfregion_lean PUBLIC perfregion_common)

# events/native.hpp for all but the preloaded library, which asks the planner.
add_library(perfregion_libpfm_objects OBJECT libpfm/native.cpp)
target_link_libraries(perfregion_libpfm_objects PRIVATE perfregion_lean perfregion_common)
add_library(perfregion_libpfm INTERFACE)
target_link_libraries(perfregion_libpfm INTERFACE $<TARGET_OBJECTS:perfregion_libpfm_objects> perfregion_events ${CMAKE_DL_LIBS})
add_dependencies(perfregion_libpfm perfregion_libpfm_objects)
