cmake_minimum_required(VERSION 3.22)
project(own_policy LANGUAGES CXX)

if(NOT TARGET regretta::regretta)
  find_package(regretta 0.1 REQUIRED)
endif()

add_executable(own_policy own_policy.cc)
target_link_libraries(own_policy PRIVATE regretta::regretta)
# Options that are left out of a designated initializer keep their defaults.
target_compile_options(own_policy PRIVATE -Wno-missing-field-initializers)
