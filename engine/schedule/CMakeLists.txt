regretta_module(schedule pipeline.cc task.cc watch.cc
  PUBLIC regretta_plan regretta_stats
  PRIVATE TBB::tbb Threads::Threads)
