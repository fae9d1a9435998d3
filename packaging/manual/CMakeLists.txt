if(CMAKE_CROSSCOMPILING)
  message(STATUS "A cross build has no man page, since a program of this build writes it")
  return()
endif()

add_executable(perfregion_write_manual main.cpp roff.cpp)
perfregion_compile_by_folder(perfregion_write_manual)
target_link_libraries(perfregion_write_manual PRIVATE perfregion_cli)
target_compile_definitions(perfregion_write_manual PRIVATE PERFREGION_VERSION="${PROJECT_VERSION}")
target_compile_options(perfregion_write_manual PRIVATE -O0)

set(template ${CMAKE_CURRENT_SOURCE_DIR}/perfregion.1.in)
set(page ${CMAKE_CURRENT_BINARY_DIR}/perfregion.1)
add_custom_command(OUTPUT ${page}
  COMMAND perfregion_write_manual ${template} ${page}
  DEPENDS perfregion_write_manual ${template}
  VERBATIM)
add_custom_target(perfregion_manual ALL DEPENDS ${page})
install(FILES ${page} DESTINATION share/man/man1)
