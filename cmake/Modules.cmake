set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# A multiply-add is fused only where the code says so, which keeps the bits the same on every target.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno)
if(NOT APPLE)
  # Position-independent code would otherwise not inline a function that has external linkage.
  add_compile_options(-fno-semantic-interposition)
  add_link_options(LINKER:--as-needed)
endif()

# Eigen picks its allocator from the instruction set unless this is given. A matrix that passes
# between Regretta and a program built with -march=native would then be freed by the wrong one.
set(REGRETTA_EIGEN_ALIGNMENT EIGEN_MAX_ALIGN_BYTES=64)
add_compile_definitions(${REGRETTA_EIGEN_ALIGNMENT})

if(REGRETTA_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS REGRETTA_SANITIZE)
  add_link_options(-fsanitize=address,undefined)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Precompile.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Simd.cmake)

# regretta_module(NAME SOURCES... [PUBLIC libraries...] [PRIVATE libraries...])
# One static library for each folder. It may link only to modules that were added before it, and
# include only the kernels and the folders of the modules that it links to, directly or not.
function(regretta_module name)
  cmake_parse_arguments(PARSE_ARGV 1 module "" "" "PUBLIC;PRIVATE")
  set(target regretta_${name})
  add_library(${target} STATIC ${module_UNPARSED_ARGUMENTS})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_link_libraries(${target} PUBLIC ${module_PUBLIC} PRIVATE ${module_PRIVATE})
  set_property(GLOBAL APPEND PROPERTY REGRETTA_MODULES ${target})

  set(layers kernels ${name})
  foreach(library IN LISTS module_PUBLIC module_PRIVATE)
    if(library MATCHES "^regretta_")
      if(NOT TARGET ${library})
        message(FATAL_ERROR "${target} cannot use ${library}, which is not in a lower layer.")
      endif()
      get_property(below TARGET ${library} PROPERTY REGRETTA_LAYERS)
      list(APPEND layers ${below})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES layers)
  set_target_properties(${target} PROPERTIES REGRETTA_LAYERS "${layers}")
  add_custom_command(TARGET ${target} PRE_LINK VERBATIM
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} "-DLAYERS=${layers}"
      -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckLayers.cmake)
endfunction()
