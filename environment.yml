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
  - random123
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
