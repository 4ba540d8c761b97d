regretta_module(model
  assumptions.cc
  coordinates.cc
  decompositions.cc
  directions.cc
  experiment_design.cc
  family.cc
  fit.cc
  floor.cc
  horizon.cc
  information.cc
  lqr.cc
  lyapunov.cc
  normalized_loop.cc
  product.cc
  regime.cc
  riccati.cc
  sensitivity.cc
  stable_radius.cc
  stacks.cc
  subspace.cc
  wide_matrix.cc
  PUBLIC Eigen3::Eigen
  PRIVATE regretta_kernels fmt::fmt TBB::tbb)
target_include_directories(regretta_model SYSTEM PUBLIC ${QD_INCLUDE_DIR})
# Of all the model, only these loops are worth the time that optimizing takes.
set_source_files_properties(decompositions.cc PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>
  SKIP_PRECOMPILE_HEADERS ON)
