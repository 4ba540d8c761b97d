# The target regretta_hdf5. Debian's shared HDF5 loads some 35 libraries for curl and TLS, which
# takes longer than a small study does. So programs take the static archives if they link on their
# own. The shared library always takes the shared HDF5, which its user may be using too.
include(CheckCSourceCompiles)
include(CMakePushCheckState)

function(regretta_find_static_hdf5 result)
  set(archives "")
  foreach(library IN ITEMS ${HDF5_C_HL_LIBRARIES} ${HDF5_C_LIBRARIES})
    if(library MATCHES "^(.*/libhdf5[^/]*)\\.so$")
      if(NOT EXISTS ${CMAKE_MATCH_1}.a)
        return()
      endif()
      list(APPEND archives ${CMAKE_MATCH_1}.a)
    elseif(library MATCHES "(^|/lib)(sz|z|dl|m)(\\.so|\\.a)?$")
      list(APPEND archives ${library})
    endif()
  endforeach()

  cmake_push_check_state(RESET)
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_REQUIRED_INCLUDES ${HDF5_INCLUDE_DIRS})
  set(CMAKE_REQUIRED_LIBRARIES ${archives} Threads::Threads)
  check_c_source_compiles([[
    #include <hdf5_hl.h>
    int main(void) { return H5DSis_scale(H5Fopen("", H5F_ACC_RDONLY, H5P_DEFAULT)); }
    ]] REGRETTA_STATIC_HDF5_LINKS)
  cmake_pop_check_state()
  if(REGRETTA_STATIC_HDF5_LINKS)
    set(${result} ${archives} PARENT_SCOPE)
  endif()
endfunction()

add_library(regretta_hdf5 INTERFACE IMPORTED)
if(REGRETTA_STATIC_HDF5)
  regretta_find_static_hdf5(static_hdf5)
endif()
if(static_hdf5)
  target_include_directories(regretta_hdf5 INTERFACE ${HDF5_INCLUDE_DIRS})
  set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
  target_link_libraries(regretta_hdf5 INTERFACE
    "$<IF:${is_program},${static_hdf5},hdf5::hdf5_hl;hdf5::hdf5>")
else()
  target_link_libraries(regretta_hdf5 INTERFACE hdf5::hdf5_hl hdf5::hdf5)
endif()
