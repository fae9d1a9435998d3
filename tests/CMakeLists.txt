if(NOT PERFREGION_BUILD_CLI)
  return()
endif()

add_subdirectory(unit)
add_subdirectory(steppmu)

# The distribution's pytest belongs to the distribution's Python, which need not be first on PATH.
find_program(PERFREGION_PYTHON python3 HINTS /usr/bin)
set(pytest ${PERFREGION_PYTHON} -B -m pytest ${CMAKE_CURRENT_SOURCE_DIR}/e2e -q -n 2 --dist loadgroup)
add_test(NAME e2e COMMAND ${pytest})
add_test(NAME e2e-slow COMMAND ${pytest} -m slow CONFIGURATIONS slow)
set_tests_properties(e2e e2e-slow PROPERTIES ENVIRONMENT PERFREGION_TEST_BUILD=${PROJECT_BINARY_DIR})
set_tests_properties(e2e-slow PROPERTIES LABELS slow)
