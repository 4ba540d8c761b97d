# Writes the version and the commit into a source file at each build. The file is touched only when
# they change. Outside a git checkout the commit is "unknown".
if(CMAKE_SCRIPT_MODE_FILE)
  set(commit unknown)
  if(EXISTS ${SOURCE}/.git)
    execute_process(COMMAND git -C ${SOURCE} describe --always --dirty --abbrev=12 --exclude=*
      OUTPUT_VARIABLE described OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    if(described)
      set(commit ${described})
    endif()
  endif()
  file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "engine/store/version.h"

std::string_view regretta::Version() { return "${VERSION}"; }
std::string_view regretta::Commit() { return "${commit}"; }
]])
else()
  set(REGRETTA_VERSION_SOURCE ${PROJECT_BINARY_DIR}/version.cc)
  set(stamp ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
    -DOUTPUT=${REGRETTA_VERSION_SOURCE} -P ${CMAKE_CURRENT_LIST_FILE})
  add_custom_target(regretta_version COMMAND ${stamp} BYPRODUCTS ${REGRETTA_VERSION_SOURCE}
    COMMENT "Noting the commit")
  set_source_files_properties(${REGRETTA_VERSION_SOURCE} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
