cmake_minimum_required(VERSION 3.22)
project(regretta VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Monte Carlo engine for regret studies in adaptive LQR")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(BUILD_TESTING "Build the tests and the benchmarks" ON)
option(REGRETTA_MPI "Build regretta-mpi if MPI is found" ON)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

foreach(folder kernels engine/model engine/study engine/plan engine/stats engine/store
    engine/schedule engine/api engine/cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
