file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(perfregion_planner ${sources})
perfregion_compile_by_folder(perfregion_planner)
target_link_libraries(perfregion_planner PRIVATE perfregion_ordinary perfregion_binary perfregion_native)
target_link_options(perfregion_planner PRIVATE LINKER:--as-needed)
set_target_properties(perfregion_planner PROPERTIES
  OUTPUT_NAME perfregion-planner
  RUNTIME_OUTPUT_DIRECTORY ${PERFREGION_LIB_DIR}
  INSTALL_RPATH_USE_LINK_PATH ON)  # it does not get the program's LD_LIBRARY_PATH

install(TARGETS perfregion_planner RUNTIME DESTINATION lib)
