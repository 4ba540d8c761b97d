regretta_module(kernels dispatch.cc outcome.cc algebra/pool.cc noise/seed.cc policies/schedule.cc
  PRIVATE hwy::hwy)
set_source_files_properties(noise/seed.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
list(TRANSFORM simd_targets REPLACE ".+" "REGRETTA_TARGET(\\0)" OUTPUT_VARIABLE listed)
list(JOIN listed " " listed)
target_compile_definitions(regretta_kernels PRIVATE "REGRETTA_TARGETS=${listed}"
  REGRETTA_SIMD=seeding REGRETTA_HWY_TARGET=HWY_BASELINE_SCALAR)

if(REGRETTA_FUZZ)
  # The fuzzer is after the reader, and the kernel takes minutes to compile with instrumentation.
  set(options -O0 -fno-sanitize=all)
elseif(REGRETTA_SANITIZE)
  # Unoptimized, with every SIMD temporary tracked in memory, the kernel is ten times slower.
  set(options -Og -fno-sanitize-address-use-after-scope)
else()
  # -O3 unrolls the loops over parts and tiles. The other two keep the compiler from turning copies
  # of registers into calls of memcpy or into moves of another width, on which the next load stalls.
  set(options "$<$<NOT:$<CONFIG:Debug>>:-O3$<SEMICOLON>-fno-builtin$<SEMICOLON>-fno-tree-vectorize>")
endif()
set(kernel_options ${options} PARENT_SCOPE)
if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
  # Highway silences these for GCC's own intrinsics, by a pragma that precompiling forgets.
  list(APPEND options -Wno-uninitialized -Wno-maybe-uninitialized)
endif()

set(algebra cholesky cyclic_reduction doubling inverse largest_eigenvalue matrix moments offsets
  riccati spectrum)
list(TRANSFORM algebra REPLACE ".+" "algebra/\\0.cc")
list(APPEND algebra policies/learner.cc policies/least_squares.cc policies/posterior.cc
  policies/regulator.cc)
set(plant layout.cc noise/normals.cc policies/learners.cc policies/outside.cc)
set_source_files_properties(${algebra} algebra/pack_product.cc algebra/single_product.cc
  PROPERTIES UNITY_GROUP algebra)
set_source_files_properties(${plant} PROPERTIES UNITY_GROUP plant)

# Every other source of this folder is a learner, and is compiled on its own, except in builds
# that nobody edits.
file(GLOB learners CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} policies/*.cc)
list(REMOVE_ITEM learners ${algebra} ${plant} policies/schedule.cc)
if(REGRETTA_SANITIZE OR CMAKE_CROSSCOMPILING OR DEFINED ENV{CI})
  set_source_files_properties(${learners} PROPERTIES UNITY_GROUP algebra)
endif()

foreach(layout pack single)
  regretta_simd_sources(regretta_kernels ${layout} algebra/${layout}_product.cc ${algebra} ${plant}
    ${learners} OPTIONS ${options})
endforeach()

foreach(target IN LISTS simd_targets)
  regretta_precompile(regretta_${target}_headers HEADERS simd.h
    FOR regretta_kernels_${target}_pack regretta_kernels_${target}_single)
  target_link_libraries(regretta_${target}_headers PRIVATE hwy::hwy)
  target_compile_options(regretta_${target}_headers PRIVATE ${options})
  target_compile_definitions(regretta_${target}_headers PRIVATE
    REGRETTA_HWY_TARGET=${highway_${target}})
endforeach()
