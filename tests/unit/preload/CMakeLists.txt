# These test the library's own objects, as they are shipped. They are a program apart, since the library and the
# command use some names for different things.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(preload_tests ${sources})
perfregion_compile_by_folder(preload_tests)
set(tested "/(regions/(children|handover|nesting|series|totals|tree)|counters/shape|support/memory)[.]cpp")
target_link_libraries(preload_tests PRIVATE
  "$<FILTER:$<TARGET_OBJECTS:perfregion_preload>,INCLUDE,${tested}>"
  perfregion_common perfregion_options perfregion::markers catch_runner)
add_dependencies(preload_tests perfregion_preload)
target_compile_options(preload_tests PRIVATE -O0)

add_test(NAME preload-unit COMMAND preload_tests)
