regretta_test(api checkpoint_test.cc
  agreement_test.cc coverage_test.cc custom_test.cc excess_cost_test.cc failures_test.cc known_values_test.cc
  precision_test.cc repeatability_test.cc restated_rules.cc restatement.cc
  accuracy_test.cc identity_test.cc prior_test.cc
  rivals_test.cc time_axis_test.cc trace_test.cc trigger_leap_test.cc
  LIBRARIES regretta_api)
