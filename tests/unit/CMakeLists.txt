find_package(Catch2 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${sources} ../fuzz/targets.cpp)
target_compile_definitions(unit_tests PRIVATE PERFREGION_FUZZ_INPUTS="${PROJECT_SOURCE_DIR}/tests/fuzz/inputs")
perfregion_compile_by_folder(unit_tests)
# PERFREGION_SANITIZE arrives with perfregion_cli.
target_link_libraries(unit_tests PRIVATE perfregion_cli perfregion_common perfregion_options)

# Compiling Catch2's runner takes longer than all the tests do, so take the distribution's if it has one.
if(TARGET Catch2::Catch2WithMain)
  target_link_libraries(unit_tests PRIVATE Catch2::Catch2WithMain)
else()
  target_link_libraries(unit_tests PRIVATE Catch2::Catch2)
  target_compile_definitions(unit_tests PRIVATE PERFREGION_OWN_CATCH_MAIN)
endif()

# The code under test is optimised in its libraries; optimising the assertions only slows the build.
target_compile_options(unit_tests PRIVATE -O0)

# This one reads its own debug information.
set_source_files_properties(symbol_tables_test.cpp PROPERTIES COMPILE_OPTIONS -g)

add_test(NAME unit COMMAND unit_tests)
