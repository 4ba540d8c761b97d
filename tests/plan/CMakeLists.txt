regretta_test(plan blocks_test.cc capacity_test.cc settings_test.cc shortcuts_test.cc warnings_test.cc
  LIBRARIES regretta_plan)
