regretta_test(study checked_test.cc errors_test.cc forms_test.cc fuzz_reader.cc fuzz_test.cc
  matrix_text_test.cc policies_test.cc reference_test.cc truth_test.cc uncertainty_test.cc
  LIBRARIES regretta_study fmt::fmt)

# Needs clang, and a build with CMAKE_CXX_FLAGS="-fsanitize=fuzzer-no-link,address,undefined".
option(REGRETTA_FUZZ "Build the libFuzzer target for the study reader" OFF)
if(REGRETTA_FUZZ)
  add_executable(fuzz_reader fuzz_reader.cc)
  target_link_libraries(fuzz_reader PRIVATE regretta_study)
  target_link_options(fuzz_reader PRIVATE -fsanitize=fuzzer)
endif()
