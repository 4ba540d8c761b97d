# These need nothing but the kernel, so they can be cross-compiled and run under an emulator.
add_library(kernel_test_cases STATIC test_cases.cc)
target_link_libraries(kernel_test_cases PUBLIC regretta_kernels)
target_compile_options(kernel_test_cases PRIVATE -O1)

regretta_test(kernels algebra_test.cc doubling_test.cc laws_test.cc lqr_test.cc simulate_test.cc
  words_test.cc LIBRARIES kernel_test_cases)
set_source_files_properties(operations.cc words.cc PROPERTIES UNITY_GROUP exposed)
regretta_simd_sources(kernels_test pack operations.cc words.cc OPTIONS -O1)
regretta_simd_sources(kernels_test single operations.cc OPTIONS -O1)

add_executable(kernel_hashes print_hashes.cc)
target_link_libraries(kernel_hashes PRIVATE kernel_test_cases)
