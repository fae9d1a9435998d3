# Run by cpack: depends on the packages of the libraries that are loaded with dlopen. Their names differ between
# releases, so dpkg is asked.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

foreach(tool IN ITEMS dpkg-shlibdeps file)
  find_program(path_of_${tool} ${tool})
  if(NOT path_of_${tool})
    message(FATAL_ERROR "A .deb needs ${tool}, to find its dependencies: sudo apt install dpkg-dev file")
  endif()
endforeach()

set(packages)
foreach(library IN LISTS CPACK_PERFREGION_LOADED)
  execute_process(COMMAND dpkg-query --search "/usr/lib/*-linux-gnu/${library}" "/lib/*-linux-gnu/${library}"
    OUTPUT_VARIABLE owners ERROR_QUIET)
  if(NOT owners MATCHES "^([a-z0-9.+-]+):")
    message(FATAL_ERROR "No installed package has ${library}, so the .deb cannot depend on it: "
      "run `scripts/install-packages build model`")
  endif()
  list(APPEND packages ${CMAKE_MATCH_1})
endforeach()
list(JOIN packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
