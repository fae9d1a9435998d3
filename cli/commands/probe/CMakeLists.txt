add_executable(perfregion_probe chains.cpp loops.cpp probe.cpp)
target_link_libraries(perfregion_probe PRIVATE perfregion_options perfregion::markers)
# Unoptimised, the program's side of a marker is longer than the one that the library calibrates.
target_compile_options(perfregion_probe PRIVATE -O2)
target_link_options(perfregion_probe PRIVATE LINKER:--as-needed,-z,now)
set_target_properties(perfregion_probe PROPERTIES
  OUTPUT_NAME perfregion-probe
  RUNTIME_OUTPUT_DIRECTORY ${PERFREGION_LIB_DIR})
install(TARGETS perfregion_probe RUNTIME DESTINATION lib)
