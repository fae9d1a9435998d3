find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/cli/(main[.]cpp|commands/probe/[^/]+)$")
add_subdirectory(commands/probe)

include(formats/html/assets.cmake)
embed_html_assets(${CMAKE_CURRENT_BINARY_DIR}/html_assets.cpp)
list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/html_assets.cpp)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PERFREGION_PACKAGES})
file(STRINGS ${PERFREGION_PACKAGES} rows REGEX "^[^#][^ ]* +(build|model|run) ")
list(TRANSFORM rows REPLACE "^([^ ]+) +[^ ]+ +[^ ]+ +([^ ]+) +([^ ]+) +([^ ]+) +([^ ]+)$" [[{"\1", {"\2", "\3", "\4", "\5"}},]])
list(JOIN rows "\n" rows)
file(CONFIGURE OUTPUT package_names.inc CONTENT "${rows}\n")

add_library(perfregion_cli STATIC ${sources})
perfregion_compile_by_folder(perfregion_cli)
target_compile_definitions(perfregion_cli PRIVATE PERFREGION_VERSION="${PROJECT_VERSION}"
  $<$<TARGET_EXISTS:perfregion::libunwind>:PERFREGION_HAS_LIBUNWIND>)
target_include_directories(perfregion_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(perfregion_cli
  PUBLIC perfregion_options perfregion_native perfregion_binary fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE CLI11::CLI11 Threads::Threads perfregion_ordinary)
# Parsing a command line needs little optimising, and takes long.
set_source_files_properties(commands/command_line.cpp PROPERTIES COMPILE_OPTIONS $<IF:$<BOOL:${PERFREGION_SANITIZE}>,-O0,-O1>)
if(PERFREGION_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  target_compile_options(perfregion_cli PUBLIC ${sanitizers} -fno-omit-frame-pointer)
  target_link_options(perfregion_cli PUBLIC ${sanitizers})
endif()

add_executable(perfregion main.cpp)
target_link_libraries(perfregion PRIVATE perfregion_cli)
target_link_options(perfregion PRIVATE LINKER:--as-needed)
set_target_properties(perfregion PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PERFREGION_BIN_DIR}
  INSTALL_RPATH_USE_LINK_PATH ON)  # for a fmt or libelf outside the loader's folders
add_dependencies(perfregion perfregion_probe perfregion_planner)
if(SKBUILD)
  # The executable itself is the wheel's script. A Python wrapper would pass its ignored signals and its
  # locale on to the program.
  install(TARGETS perfregion RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(TARGETS perfregion RUNTIME DESTINATION bin)
endif()
