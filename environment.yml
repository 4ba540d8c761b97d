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
  - qd
  - tbb-devel
  - tomlplusplus
  # The Python package
  - python>=3.11
  - pip
  - pybind11>=2.12
  - scikit-build-core
  - h5netcdf
  - h5py
  - matplotlib-base
  - scipy
  - tomli-w
  - tqdm
  - xarray
  # Tests and benchmarks
  - benchmark
  - gmock
  - gtest
  - netcdf4
  - pint
  - pytest
  - rapidcheck
  - sympy
