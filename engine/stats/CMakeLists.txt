regretta_module(stats
  collector.cc
  columns.cc
  comparisons.cc
  dataset.cc
  derive.cc
  folds.cc
  format1.cc
  histogram.cc
  league.cc
  named_lists.cc
  parallel.cc
  rates.cc
  schema.cc
  scores.cc
  tally.cc
  warnings.cc
  PRIVATE fmt::fmt TBB::tbb)
