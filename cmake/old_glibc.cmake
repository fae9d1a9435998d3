# glibc 2.34 moved these functions into libc and gave them a new version, which an older glibc's loader would
# refuse, ending the program. So the library is linked against stand-ins for their old homes, without versions.
add_library(perfregion_old_glibc INTERFACE)

function(perfregion_stand_in library soname)
  list(TRANSFORM ARGN REPLACE ".+" "void \\0(void) {}" OUTPUT_VARIABLE definitions)
  list(JOIN definitions "\n" definitions)
  set(folder ${PROJECT_BINARY_DIR}/old-glibc)
  file(CONFIGURE OUTPUT ${folder}/${library}.c CONTENT "${definitions}\n")
  add_library(perfregion_old_${library} SHARED ${folder}/${library}.c)
  set_target_properties(perfregion_old_${library} PROPERTIES NO_SONAME ON LIBRARY_OUTPUT_DIRECTORY ${folder})
  target_link_options(perfregion_old_${library} PRIVATE -nostdlib LINKER:-soname,${soname})
  add_dependencies(perfregion_old_glibc perfregion_old_${library})
  # As an option, it comes before libc and adds no run path.
  target_link_options(perfregion_old_glibc INTERFACE
    "SHELL:-Wl,--push-state,--no-as-needed,$<TARGET_FILE:perfregion_old_${library}>,--pop-state")
endfunction()

perfregion_stand_in(dl libdl.so.2 dladdr dladdr1 dlerror dlinfo dlmopen dlopen dlsym dlvsym)
perfregion_stand_in(pthread libpthread.so.0 pthread_getspecific pthread_key_create pthread_setspecific)
