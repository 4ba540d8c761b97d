regretta_test(stats accumulators_test.cc derive_test.cc folds_test.cc rates_test.cc scores_test.cc
  tally_test.cc LIBRARIES regretta_stats regretta_kernels TBB::tbb)
