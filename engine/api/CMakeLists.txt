include(${PROJECT_SOURCE_DIR}/cmake/Version.cmake)

regretta_module(api
  checkpoint.cc design.cc geometry.cc checkpointer.cc merge.cc resume.cc rounds.cc run.cc
  identity.cc policy_settings.cc prior_knowledge.cc result_warnings.cc trace.cc
  ${REGRETTA_VERSION_SOURCE}
  PUBLIC regretta_study regretta_stats regretta_plan
  PRIVATE regretta_schedule regretta_store fmt::fmt nlohmann_json::nlohmann_json)
add_dependencies(regretta_api regretta_version)
