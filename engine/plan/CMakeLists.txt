regretta_module(plan
  basis.cc blocks.cc capacity.cc changes.cc cost.cc custom.cc defaults.cc floors.cc for_each.cc
  frame.cc nominal.cc own_plants.cc plan.cc policy_warnings.cc prediction.cc prior.cc reduction.cc
  study_warnings.cc truth.cc views.cc
  PUBLIC regretta_study regretta_model regretta_kernels
  PRIVATE fmt::fmt TBB::tbb)
