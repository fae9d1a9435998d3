# Compiling Catch2's runner takes longer than all the tests do, so take the distribution's if it has one.
if(TARGET Catch2::Catch2WithMain)
  add_library(catch_runner INTERFACE)
  target_link_libraries(catch_runner INTERFACE Catch2::Catch2WithMain)
else()
  add_library(catch_runner STATIC main.cpp)
  target_link_libraries(catch_runner PUBLIC Catch2::Catch2)
  target_compile_definitions(catch_runner PRIVATE PERFREGION_OWN_CATCH_MAIN)
  target_compile_options(catch_runner PRIVATE -O0)
endif()

add_subdirectory(preload)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${sources} ../fuzz/targets.cpp)
target_compile_definitions(unit_tests PRIVATE PERFREGION_FUZZ_INPUTS="${PROJECT_SOURCE_DIR}/tests/fuzz/inputs")
perfregion_compile_by_folder(unit_tests)
# PERFREGION_SANITIZE arrives with perfregion_cli.
target_link_libraries(unit_tests PRIVATE perfregion_cli perfregion_common perfregion_options catch_runner)

# The code under test is optimised in its libraries; optimising the assertions only slows the build.
target_compile_options(unit_tests PRIVATE -O0)

# This one reads its own debug information.
set_source_files_properties(symbol_tables_test.cpp PROPERTIES COMPILE_OPTIONS -g)

add_test(NAME unit COMMAND unit_tests)
