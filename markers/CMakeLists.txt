add_library(perfregion_markers INTERFACE)
add_library(perfregion::markers ALIAS perfregion_markers)
target_include_directories(perfregion_markers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
install(FILES perfregion.h DESTINATION include)
