include(CMakePackageConfigHelpers)

set(programs regretta)
if(TARGET regretta-mpi)
  list(APPEND programs regretta-mpi)
endif()
# Libraries from conda or from a cluster's modules are then found without LD_LIBRARY_PATH.
set_target_properties(${programs} regretta_library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${programs})
install(TARGETS regretta_library EXPORT regretta-targets)

# The public headers are regretta.h and all that it reaches.
set(unread include/regretta/regretta.h)
set(headers "")
while(unread)
  list(POP_FRONT unread header)
  if(NOT header IN_LIST headers)
    list(APPEND headers ${header})
    file(STRINGS ${header} includes REGEX "^#include \"")
    list(TRANSFORM includes REPLACE "^#include \"([^\"]+)\".*" "\\1")
    list(APPEND unread ${includes})
    cmake_path(GET header PARENT_PATH folder)
    string(REPLACE include/regretta "" folder ${folder})
    install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/regretta/${folder})
  endif()
endwhile()

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/regretta)
write_basic_package_version_file(regretta-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT regretta-targets NAMESPACE regretta:: DESTINATION ${config_folder})
install(FILES cmake/regretta-config.cmake ${PROJECT_BINARY_DIR}/regretta-config-version.cmake
  DESTINATION ${config_folder})

# The launcher finds the package beside itself, so the command is a relative link to it.
set(data_folder ${CMAKE_INSTALL_DATADIR}/regretta)
install(DIRECTORY analysis/regretta_plot DESTINATION ${data_folder}/python
  PATTERN __pycache__ EXCLUDE)
install(PROGRAMS analysis/regretta-plot DESTINATION ${data_folder}/python)
file(RELATIVE_PATH launcher
  ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/regretta/python/regretta-plot)
file(CREATE_LINK ${launcher} ${PROJECT_BINARY_DIR}/regretta-plot.link SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/regretta-plot.link TYPE BIN RENAME regretta-plot)
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/analysis/regretta-plot
  ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/regretta-plot SYMBOLIC)

install(DIRECTORY configs examples DESTINATION ${data_folder} PATTERN build EXCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md TYPE DOC OPTIONAL)
