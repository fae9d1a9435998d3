# What another project gets, from find_package and from FetchContent alike. The targets are imported, so that
# project builds and installs nothing of ours, and may export its own targets that use them.
function(perfregion_import_markers header_folder fortran_folder)
  if(TARGET perfregion::markers)
    return()
  endif()
  add_library(perfregion::markers INTERFACE IMPORTED GLOBAL)
  set_property(TARGET perfregion::markers PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${header_folder}")
  # A compiled module suits only the compiler that made it, so the target that uses this one compiles it.
  add_library(perfregion::fortran INTERFACE IMPORTED GLOBAL)
  set_property(TARGET perfregion::fortran PROPERTY INTERFACE_SOURCES "${fortran_folder}/perfregion.f90")
endfunction()
