regretta_module(model
  assumptions.cc
  decompositions.cc
  directions.cc
  family.cc
  horizon.cc
  lqr.cc
  lyapunov.cc
  regime.cc
  riccati.cc
  sensitivity.cc
  slopes.cc
  stable_radius.cc
  whitening.cc
  wide_matrix.cc
  PUBLIC Eigen3::Eigen
  PRIVATE regretta_kernels)
