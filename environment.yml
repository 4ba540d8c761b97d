# conda-forge has no Random123, which is headers alone: docs/installing.md says how to supply it.
name: regretta
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The programs
  - c-compiler
  - cxx-compiler
  - cmake
  - ninja
  - cli11
  - eigen
  - fmt
  - hdf5
  - libhwy
  - nlohmann_json
  - openmpi
  - tbb-devel
  - tomlplusplus
  # Plots
  - python
  - h5netcdf
  - h5py
  - matplotlib-base
  - xarray
  # Tests and benchmarks
  - benchmark
  - gmock
  - gtest
  - netcdf4
  - pytest
  - rapidcheck
