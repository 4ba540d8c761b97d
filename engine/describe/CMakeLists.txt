regretta_module(describe
  design.cc geometry.cc identity.cc manifest.cc policy_settings.cc prior_knowledge.cc
  PUBLIC regretta_plan regretta_stats
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
