regretta_module(schedule pipeline.cc rounds.cc simulation.cc task.cc run_monitor.cc threads.cc
  PUBLIC regretta_plan regretta_stats regretta_store
  PRIVATE regretta_describe TBB::tbb Threads::Threads fmt::fmt)
