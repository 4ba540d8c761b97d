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

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
