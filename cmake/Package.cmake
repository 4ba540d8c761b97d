set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "Regretta maintainers")
set(CPACK_PACKAGE_VENDOR "Regretta maintainers")
set(CPACK_PACKAGE_DESCRIPTION "Simulates adaptive controllers on families of linear plants, and writes their
regret to HDF5. Holds the programs, the plotting command and the C++ library.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# dpkg-shlibdeps adds the shared libraries to these.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libeigen3-dev, python3, python3-h5netcdf, python3-matplotlib, python3-xarray")
if(TARGET regretta-mpi)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openmpi-bin)
endif()
file(CONFIGURE OUTPUT debian/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/triggers)
include(CPack)
