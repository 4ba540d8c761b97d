# Shortens a build with GCC by parsing the libraries' headers once. The build for the sanitizers goes
# without, so it shows whether each file includes what it uses.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT REGRETTA_SANITIZE)
  # With less room than these kilobytes, a tenth of the time goes into collecting garbage.
  add_compile_options(--param=ggc-min-heapsize=800000)
else()
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()

# regretta_precompile(NAME HEADERS headers... FOR targets...)
# Adds the target NAME, which must be given the options that those targets are compiled with.
function(regretta_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 shared "" "" "HEADERS;FOR")
  file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/empty.cc CONTENT "")
  add_library(${name} OBJECT ${CMAKE_BINARY_DIR}/empty.cc)
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  target_precompile_headers(${name} PRIVATE <algorithm> <cmath> <functional> <map> <memory>
    <optional> <span> <string> <variant> <vector> ${shared_HEADERS})
  foreach(target IN LISTS shared_FOR)
    target_precompile_headers(${target} REUSE_FROM ${name})
  endforeach()
endfunction()
