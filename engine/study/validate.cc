#include "engine/study/validate.h"

#include "engine/study/check.h"

namespace regretta {

Study Checked(Study study, Needs needs) {
  study::Mistakes mistakes;
  study::CheckSystem(study.system, needs, mistakes);
  study::CheckExperiment(study, needs, mistakes);
  mistakes.ThrowIfAny(study.source);
  return study;
}

}  // namespace regretta
