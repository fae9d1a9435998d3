find_package(fmt REQUIRED)
foreach(name IN ITEMS dw elf z lzma zstd iberty)
  find_library(PERFREGION_LIB_${name} ${name} REQUIRED)
  list(APPEND libraries ${PERFREGION_LIB_${name}})
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(perfregion_binary STATIC ${sources})
perfregion_compile_by_folder(perfregion_binary)
target_link_libraries(perfregion_binary PUBLIC perfregion_options fmt::fmt ${libraries} PRIVATE perfregion_ordinary)

# Disassembler.h is new in Zydis 4. Without it, x86-64 functions are refused with that reason.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  find_path(PERFREGION_ZYDIS_INCLUDE Zydis/Disassembler.h)
  find_library(PERFREGION_LIB_Zydis Zydis)
  if(PERFREGION_ZYDIS_INCLUDE AND PERFREGION_LIB_Zydis)
    target_compile_definitions(perfregion_binary PRIVATE PERFREGION_HAS_ZYDIS)
    target_include_directories(perfregion_binary SYSTEM PRIVATE ${PERFREGION_ZYDIS_INCLUDE})
    target_link_libraries(perfregion_binary PRIVATE ${PERFREGION_LIB_Zydis})
  endif()
endif()

# Traps need no runtime. AddressSanitizer's would fail in the planner, which inherits the program's limits and
# its tracer.
if(PERFREGION_SANITIZE)
  target_compile_options(perfregion_binary PRIVATE -fsanitize=undefined -fsanitize-undefined-trap-on-error)
  target_compile_definitions(perfregion_binary PRIVATE _GLIBCXX_ASSERTIONS)
endif()
