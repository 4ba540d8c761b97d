regretta_module(store group.cc hdf5.cc output.cc results_file.cc scales.cc seal.cc
  PUBLIC regretta_stats
  PRIVATE fmt::fmt regretta_hdf5)
