# BUILD/python/regretta is a whole package: the compiled module, among links to the sources.
set(package ${CMAKE_CURRENT_BINARY_DIR}/regretta)
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS regretta/*.py regretta/*.pyi regretta/py.typed)
foreach(source IN LISTS sources ITEMS
    ${CMAKE_CURRENT_SOURCE_DIR}/regretta/plotting ${PROJECT_SOURCE_DIR}/configs)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()

pybind11_add_module(regretta_python NO_EXTRAS
  bindings/lqr.cc bindings/module.cc bindings/policies.cc bindings/results.cc
  bindings/studies.cc)
target_link_libraries(regretta_python PRIVATE regretta_describe regretta_api regretta_report fmt::fmt)
set_target_properties(regretta_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

if(SKBUILD)
  # pyproject.toml puts the sources and regretta-plot into the wheel.
  set(destination regretta)
else()
  set(REGRETTA_PYTHON_DIR "" CACHE STRING
    "Where to install the Python package, within the prefix; default: lib/python3.X/site-packages")
  set(site ${REGRETTA_PYTHON_DIR})
  if(NOT site)
    set(site lib/python3.${Python_VERSION_MINOR}/site-packages)
  endif()
  set(destination ${site}/regretta)
  install(DIRECTORY regretta/ DESTINATION ${destination} PATTERN __pycache__ EXCLUDE)

  set(path_to_package ../python)
  configure_file(regretta-plot.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/regretta-plot @ONLY)
  file(RELATIVE_PATH path_to_package /${CMAKE_INSTALL_BINDIR} /${site})
  configure_file(regretta-plot.in regretta-plot @ONLY)
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/regretta-plot TYPE BIN)
endif()
install(TARGETS regretta_python DESTINATION ${destination})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/configs DESTINATION ${destination})
