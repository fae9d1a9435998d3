# What an installation has beside the programs and the markers. No file holds the prefix, so it can be moved.
include(CMakePackageConfigHelpers)

write_basic_package_version_file(perfregion-config-version.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES
  cmake/perfregion-config.cmake
  cmake/perfregion-targets.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/perfregion-config-version.cmake
  DESTINATION lib/cmake/perfregion)

configure_file(perfregion.pc.in perfregion.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/perfregion.pc DESTINATION lib/pkgconfig)

if(NOT PERFREGION_BUILD_CLI)
  return()
endif()

install(FILES completions/perfregion.bash DESTINATION share/bash-completion/completions RENAME perfregion)
install(FILES completions/_perfregion DESTINATION share/zsh/site-functions)
install(FILES completions/perfregion.fish DESTINATION share/fish/vendor_completions.d)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/perfregion)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/perfregion)
add_subdirectory(manual)
include(debian/cpack.cmake)
