if(NOT CMAKE_CXX_COMPILER_ID MATCHES Clang)
  message(FATAL_ERROR "PERFREGION_FUZZ needs clang: use scripts/fuzz, or set CC=clang CXX=clang++")
endif()
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# An instrumented copy of what the targets reach, with one translation unit for each folder.
set(sources targets.cpp)
foreach(folder cli/recording cli/profile cli/report cli/report/diff cli/report/saved cli/report/series
    cli/formats cli/formats/data cli/formats/diff cli/formats/hot cli/formats/html cli/formats/regions cli/formats/table
    events events/libpfm events/tables common/settings)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  string(MAKE_C_IDENTIFIER ${folder} group)
  set_source_files_properties(${files} PROPERTIES UNITY_GROUP ${group})
  list(APPEND sources ${files})
endforeach()
embed_html_assets(${CMAKE_CURRENT_BINARY_DIR}/html_assets.cpp)
add_library(perfregion_fuzzed STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/html_assets.cpp)
set_target_properties(perfregion_fuzzed PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

set(checks address,undefined,float-cast-overflow)
target_compile_options(perfregion_fuzzed PUBLIC
  -fsanitize=fuzzer-no-link,${checks} -fno-sanitize-recover=all -gline-tables-only -D_GLIBCXX_ASSERTIONS)
target_link_options(perfregion_fuzzed PUBLIC -fsanitize=fuzzer,${checks})
target_link_libraries(perfregion_fuzzed PUBLIC
  perfregion_options ${CMAKE_DL_LIBS} fmt::fmt nlohmann_json::nlohmann_json perfregion_binary perfregion_common)

foreach(target recording saved_report events metrics)
  add_executable(fuzz_${target} entry.cpp)
  target_compile_definitions(fuzz_${target} PRIVATE PERFREGION_FUZZ_TARGET=${target})
  target_link_libraries(fuzz_${target} PRIVATE perfregion_fuzzed)
endforeach()
