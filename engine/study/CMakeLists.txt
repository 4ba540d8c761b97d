regretta_module(study
  document.cc entry.cc experiment.cc keys.cc matrices.cc matrix_text.cc
  policies.cc read.cc source.cc system.cc truth.cc wording.cc
  PUBLIC regretta_model regretta_kernels
  PRIVATE fmt::fmt tomlplusplus::tomlplusplus)
