file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(perfregion_events STATIC ${sources})
perfregion_compile_by_folder(perfregion_events)
target_link_libraries(perfregion_events PRIVATE perfregion_lean PUBLIC perfregion_common)

# events/native.hpp for all but the preloaded library, which asks the planner.
file(GLOB sources CONFIGURE_DEPENDS libpfm/*.cpp tables/*.cpp)
add_library(perfregion_native_objects OBJECT ${sources})
perfregion_compile_by_folder(perfregion_native_objects)
target_link_libraries(perfregion_native_objects
  PRIVATE perfregion_ordinary perfregion_common perfregion::libpfm fmt::fmt nlohmann_json::nlohmann_json)
add_library(perfregion_native INTERFACE)
target_link_libraries(perfregion_native
  INTERFACE $<TARGET_OBJECTS:perfregion_native_objects> perfregion_events fmt::fmt ${CMAKE_DL_LIBS})
add_dependencies(perfregion_native perfregion_native_objects)
