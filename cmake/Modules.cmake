set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# A multiply-add is fused only where the code says so, which keeps the bits the same on every target.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno)

# regretta_module(NAME SOURCES... [PUBLIC libraries...] [PRIVATE libraries...])
# One static library for each folder, so that the linker enforces which way the dependencies point.
function(regretta_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "PUBLIC;PRIVATE")
  add_library(regretta_${name} STATIC ${module_UNPARSED_ARGUMENTS})
  target_include_directories(regretta_${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/regretta>)
  target_compile_features(regretta_${name} PUBLIC cxx_std_20)
  target_link_libraries(regretta_${name} PUBLIC ${module_PUBLIC} PRIVATE ${module_PRIVATE})
endfunction()
