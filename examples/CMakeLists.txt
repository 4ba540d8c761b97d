cmake_minimum_required(VERSION 3.22)
project(own_policy LANGUAGES CXX)

if(NOT TARGET regretta::regretta)
  find_package(regretta 0.3 REQUIRED)
endif()

foreach(example own_policy step_policy)
  add_executable(${example} ${example}.cc)
  target_link_libraries(${example} PRIVATE regretta::regretta)
  # Options that are left out of a designated initializer keep their defaults.
  target_compile_options(${example} PRIVATE -Wno-missing-field-initializers)
endforeach()
