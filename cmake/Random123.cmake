# Sets Random123_FOUND and RANDOM123_INCLUDE_DIR. Finding the header is not enough: conda's
# compilers do not look in /usr/include, and CMake never passes that folder on.
include(CheckIncludeFileCXX)
include(CMakePushCheckState)

find_path(RANDOM123_INCLUDE_DIR Random123/philox.h HINTS ENV RANDOM123_INCLUDE_DIR)
if(RANDOM123_INCLUDE_DIR)
  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_REQUIRED_INCLUDES ${RANDOM123_INCLUDE_DIR})
  check_include_file_cxx(Random123/philox.h Random123_FOUND)
  cmake_pop_check_state()
endif()
if(NOT Random123_FOUND)
  unset(RANDOM123_INCLUDE_DIR CACHE)
  unset(Random123_FOUND CACHE)
endif()
