regretta_module(api merge.cc resume.cc run.cc trace.cc
  PUBLIC regretta_study regretta_stats regretta_plan
  PRIVATE regretta_describe regretta_schedule regretta_store fmt::fmt)
