find_package(rapidcheck REQUIRED)

regretta_test(model
  accuracy_test.cc floor_test.cc kronecker_test.cc properties_test.cc regulator_test.cc structure_test.cc
  LIBRARIES regretta_model rapidcheck TBB::tbb)
