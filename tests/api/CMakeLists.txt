regretta_test(api checkpoint_test.cc
  agreement_test.cc coverage_test.cc custom_test.cc failures_test.cc known_values_test.cc
  precision_test.cc repeatability_test.cc restatement.cc
  LIBRARIES regretta_api)
