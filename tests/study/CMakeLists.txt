regretta_test(study forms_test.cc mistakes_test.cc checked_test.cc
  LIBRARIES regretta_study fmt::fmt)

# Needs clang, and a build with CMAKE_CXX_FLAGS="-fsanitize=fuzzer-no-link,address,undefined".
option(REGRETTA_FUZZ "Build the libFuzzer target for the study reader" OFF)
# Its source is compiled in every build of the tests, so that it cannot rot.
add_library(fuzz_entry OBJECT fuzz_reader.cc)
target_link_libraries(fuzz_entry PUBLIC regretta_study)
if(REGRETTA_FUZZ)
  add_executable(fuzz_reader)
  target_link_libraries(fuzz_reader PRIVATE fuzz_entry)
  target_link_options(fuzz_reader PRIVATE -fsanitize=fuzzer)
endif()
