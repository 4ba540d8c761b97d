// The built-in learners.
#if defined(REGRETTA_POLICIES_TABLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_POLICIES_TABLE_INL_H
#undef REGRETTA_POLICIES_TABLE_INL_H
#else
#define REGRETTA_POLICIES_TABLE_INL_H
#endif

#include <array>
#include <memory>

#include "kernels/policies/ce-inl.h"
#include "kernels/policies/external-inl.h"
#include "kernels/policies/fce-inl.h"
#include "kernels/policies/pooled_fce-inl.h"
#include "kernels/policies/thompson-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

template <class... Kinds>
struct LearnerTable {
  static constexpr std::array kKinds{Kinds::kKind...};

  // Null for a policy that holds its gain.
  static std::unique_ptr<Learner> Make(const Knowledge& known) {
    const Controller& controller = known.controller;
    if (controller.external != nullptr) return std::make_unique<ExternalLearner>(known);
    std::unique_ptr<Learner> learner;
    const std::string_view name = controller.kind == nullptr ? "" : controller.kind->name;
    ((name == Kinds::kKind.name ? void(learner = std::make_unique<Kinds>(known)) : void()), ...);
    return learner;
  }
};

using Learners = LearnerTable<Fce, PooledFce, Ce, Thompson>;

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
