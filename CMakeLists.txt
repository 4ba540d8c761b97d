cmake_minimum_required(VERSION 3.22)
file(STRINGS pyproject.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pyproject.toml)
project(regretta VERSION ${version} LANGUAGES C CXX
  DESCRIPTION "Monte Carlo engine for regret studies in adaptive LQR")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(BUILD_TESTING "Build the tests and the benchmarks" ON)
option(CMAKE_UNITY_BUILD "Compile each folder as one file, which parses Eigen once" ON)
option(REGRETTA_MPI "Build regretta-mpi if MPI is found" ON)
option(REGRETTA_PYTHON "Build the Python package and regretta-plot" ON)
option(REGRETTA_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

include(GNUInstallDirs)
# Libraries from conda or from a cluster's modules are then found without LD_LIBRARY_PATH.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

# The layers, from the bottom up. Each may use only those that come before it.
add_subdirectory(kernels)
add_subdirectory(engine/model)
add_subdirectory(engine/study)
add_subdirectory(engine/plan)
add_subdirectory(engine/stats)
add_subdirectory(engine/describe)
add_subdirectory(engine/store)
add_subdirectory(engine/report)
add_subdirectory(engine/schedule)
add_subdirectory(engine/api)
add_subdirectory(engine/cli)
if(REGRETTA_PYTHON)
  add_subdirectory(python)
endif()

# These spend their time in other modules, so more optimization would only lengthen the build.
set(light_modules model study plan describe store report schedule api cli)
list(TRANSFORM light_modules PREPEND regretta_)
regretta_precompile(regretta_engine_headers
  HEADERS <chrono> <filesystem> <set> <fmt/format.h> <Eigen/Core> FOR ${light_modules})
foreach(target regretta_engine_headers ${light_modules})
  target_link_libraries(${target} PRIVATE Eigen3::Eigen fmt::fmt Threads::Threads)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

if(REGRETTA_FUZZ)
  # The fuzzer is after the reader, and this takes minutes to compile with instrumentation.
  target_compile_options(regretta_model PRIVATE -fno-sanitize=all)
endif()

include(cmake/Install.cmake)
if(NOT SKBUILD)
  include(cmake/Library.cmake)
endif()
if(debian_libraries AND REGRETTA_PYTHON AND NOT SKBUILD)
  include(cmake/Package.cmake)
endif()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples EXCLUDE_FROM_ALL)
  add_subdirectory(bench)
endif()
