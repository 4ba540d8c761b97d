regretta_module(analysis analysis.cc direction_text.cc json.cc regime_text.cc text.cc
  PUBLIC regretta_study
  PRIVATE regretta_kernels fmt::fmt nlohmann_json::nlohmann_json)
# Its time is spent in the model, so more optimization would only lengthen the build.
target_compile_options(regretta_analysis PRIVATE $<$<CONFIG:Release>:-O1>)
