regretta_module(kernels dispatch.cc algebra/pool.cc noise/seed.cc PRIVATE hwy::hwy)
target_include_directories(regretta_kernels SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
# -O3 unrolls the loops over parts and tiles. Highway includes dispatch.cc once for each target, so
# that file cannot be joined with others.
target_compile_options(regretta_kernels PRIVATE $<$<CONFIG:Release>:-O3>)
set_target_properties(regretta_kernels PROPERTIES UNITY_BUILD OFF)
