// The list of the built-in learners.
#include <array>

#include "kernels/policies/learner-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

LearnerType FceType(), PooledFceType(), CeType(), ThompsonType(), DualType(), IrlqrType(),
    LaglqType(), OfuType();

std::span<const LearnerType> LearnerTypes() {
  static const std::array kTypes{FceType(),  PooledFceType(), CeType(),    ThompsonType(),
                                 DualType(), IrlqrType(),     LaglqType(), OfuType()};
  return kTypes;
}

namespace {

class HeldGain final : public Policy {
 public:
  void Start(std::span<Turn> /*turns*/) override {}
  void Update(std::span<Turn> turns) override { turns.front().action.E = {}; }
};

}  // namespace

std::unique_ptr<Policy> MakeBuiltIn(const PolicyContext& context) {
  const LearnerKind* kind = context.settings.kind;
  for (const LearnerType& type : LearnerTypes()) {
    if (kind != nullptr && kind->name == type.kind.name) return type.make(context);
  }
  return std::make_unique<HeldGain>();
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
