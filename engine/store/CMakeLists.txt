include(${PROJECT_SOURCE_DIR}/cmake/Version.cmake)

regretta_module(store
  additions.cc
  arrays.cc
  checkpoint.cc
  checkpointer.cc
  hdf5.cc
  manifest.cc
  output.cc
  read.cc
  references.cc
  scales.cc
  write.cc
  ${REGRETTA_VERSION_SOURCE}
  PUBLIC regretta_plan regretta_stats
  PRIVATE regretta_describe fmt::fmt regretta_hdf5)
add_dependencies(regretta_store regretta_version)
