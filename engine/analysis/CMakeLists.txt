regretta_module(analysis analysis.cc direction_text.cc json.cc regime_text.cc text.cc
  PUBLIC regretta_study
  PRIVATE regretta_kernels fmt::fmt nlohmann_json::nlohmann_json)
