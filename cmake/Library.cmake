# regretta::regretta, the library that users link. It is shared, so that their builds need Eigen
# and none of the other dependencies.
add_library(regretta_library SHARED)
add_library(regretta::regretta ALIAS regretta_library)
foreach(module kernels model study plan stats store schedule api)
  target_sources(regretta_library PRIVATE $<TARGET_OBJECTS:regretta_${module}>)
endforeach()
set_target_properties(regretta_library PROPERTIES
  OUTPUT_NAME regretta
  EXPORT_NAME regretta
  LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_libraries(regretta_library PUBLIC Eigen3::Eigen PRIVATE regretta_api)
target_compile_features(regretta_library PUBLIC cxx_std_20)
target_compile_definitions(regretta_library INTERFACE ${REGRETTA_EIGEN_ALIGNMENT})
target_include_directories(regretta_library INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include;${PROJECT_SOURCE_DIR}>"
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/regretta>)
# The library keeps to its own copies of Eigen's functions, whatever flags its user compiles with.
target_link_options(regretta_library PRIVATE LINKER:-Bsymbolic-functions)
