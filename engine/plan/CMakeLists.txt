regretta_module(plan
  basis.cc blocks.cc capacity.cc cost.cc custom.cc defaults.cc kernel_input.cc nominal.cc plan.cc
  policy_warnings.cc prediction.cc reduction.cc resolved_policy.cc sampled_radii.cc self_check.cc
  floors.cc study_warnings.cc truth.cc
  PUBLIC regretta_study regretta_model regretta_kernels
  PRIVATE fmt::fmt TBB::tbb)
