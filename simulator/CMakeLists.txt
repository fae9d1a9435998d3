# A Valgrind tool. It links Valgrind's GPL libraries, so it is a program apart that shares no code with the
# rest, and it is left out where Valgrind is not installed.
if(NOT VALGRIND_FOUND)
  return()
endif()

foreach(variable IN ITEMS arch os platform valt_load_address)
  pkg_get_variable(valgrind_${variable} valgrind ${variable})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(perfregion_simulator ${sources})
set_target_properties(perfregion_simulator PROPERTIES
  OUTPUT_NAME perfregion-${valgrind_platform}
  RUNTIME_OUTPUT_DIRECTORY ${PERFREGION_LIB_DIR}/perfregion)
target_include_directories(perfregion_simulator SYSTEM PRIVATE ${VALGRIND_INCLUDE_DIRS})
target_compile_definitions(perfregion_simulator PRIVATE
  VGA_${valgrind_arch}=1 VGO_${valgrind_os}=1 VGP_${valgrind_arch}_${valgrind_os}=1
  VGPV_${valgrind_arch}_${valgrind_os}_vanilla=1)
target_compile_options(perfregion_simulator PRIVATE
  -O2 -Wall -Wextra $<$<BOOL:${PERFREGION_WERROR}>:-Werror>
  -fno-pie -fno-stack-protector -fno-strict-aliasing -fno-builtin -U_FORTIFY_SOURCE)
target_link_options(perfregion_simulator PRIVATE
  -static $<$<C_COMPILER_ID:GNU>:-no-pie> -nodefaultlibs -nostartfiles -u _start -s
  LINKER:--wrap=vgModuleLocal_read_debuginfo_dwarf3
  LINKER:--wrap=vgModuleLocal_read_callframe_info_dwarf3
  LINKER:--wrap=vgPlain_am_get_advisory
  LINKER:--wrap=vgPlain_realpath
  LINKER:-Ttext-segment=${valgrind_valt_load_address})
target_link_libraries(perfregion_simulator PRIVATE ${VALGRIND_LDFLAGS})
find_library(VALGRIND_GCC_SUPPORT gcc-sup-${valgrind_platform} HINTS ${VALGRIND_LIBRARY_DIRS})
if(VALGRIND_GCC_SUPPORT)
  target_link_libraries(perfregion_simulator PRIVATE ${VALGRIND_GCC_SUPPORT})
endif()

# Valgrind looks for its own preload beside the tool.
set(core_preload vgpreload_core-${valgrind_platform}.so)
find_file(VALGRIND_CORE_PRELOAD ${core_preload} REQUIRED
  HINTS ${VALGRIND_PREFIX}/libexec/valgrind ${VALGRIND_LIBRARY_DIRS})
file(MAKE_DIRECTORY ${PERFREGION_LIB_DIR}/perfregion)
file(CREATE_LINK ${VALGRIND_CORE_PRELOAD} ${PERFREGION_LIB_DIR}/perfregion/${core_preload} SYMBOLIC)

install(TARGETS perfregion_simulator RUNTIME DESTINATION lib/perfregion)
# A copy: it belongs with the core that is linked into the tool, and a wheel cannot hold a link.
file(REAL_PATH ${VALGRIND_CORE_PRELOAD} core_preload_file)
install(FILES ${core_preload_file} DESTINATION lib/perfregion RENAME ${core_preload})
