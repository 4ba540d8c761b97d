regretta_module(describe
  analysis.cc analysis_json.cc analysis_text.cc design.cc direction_text.cc geometry.cc identity.cc
  manifest.cc policy_settings.cc prior_knowledge.cc regime_text.cc
  PUBLIC regretta_plan regretta_stats
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
