regretta_module(api checkpointer.cc merge.cc resume.cc rounds.cc run.cc trace.cc
  PUBLIC regretta_study regretta_stats regretta_plan
  PRIVATE regretta_describe regretta_schedule regretta_store fmt::fmt nlohmann_json::nlohmann_json)
