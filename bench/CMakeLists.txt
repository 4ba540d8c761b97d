add_executable(regretta_bench study_bench.cc)
target_link_libraries(regretta_bench PRIVATE regretta_api benchmark::benchmark_main)
target_compile_definitions(regretta_bench PRIVATE REGRETTA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
regretta_simd_sources(regretta_bench pack kernel_bench.cc OPTIONS ${kernel_options}
  LIBRARIES benchmark::benchmark)

# compare.py builds this peer for each size, and for the machine at hand. Here it is only linted.
add_executable(fce_eigen EXCLUDE_FROM_ALL peers/fce_eigen.cc)
target_compile_definitions(fce_eigen PRIVATE NX=2 NU=1)
target_link_libraries(fce_eigen PRIVATE Eigen3::Eigen tomlplusplus::tomlplusplus)
