regretta_module(plan
  basis.cc blocks.cc capacity.cc custom.cc epochs.cc kernel_input.cc plan.cc prediction.cc reduction.cc
  settings.cc truth.cc warnings.cc
  PUBLIC regretta_study regretta_model regretta_kernels
  PRIVATE fmt::fmt)
