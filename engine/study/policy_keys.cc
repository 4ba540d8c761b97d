#include "engine/study/policy_keys.h"

#include <array>

#include "kernels/policies/kind.h"

namespace regretta::study {
namespace {

constexpr auto kPolicyKeys = std::to_array<PolicyKey>({
    {"gain", &Policy::gain, "K in u = −K x"},
    {"first_epoch", &Policy::first_epoch, "the steps of the first epoch", kSteps},
    {"growth", &Policy::growth, "the ratio of each epoch to the one before", kAtLeastOne, "linear"},
    {"exploration_std", &Policy::exploration_std, "σ of the input noise in the first epoch",
     kNonNegative},
    {"exploration_decay", &Policy::exploration_decay, "p in σ_j = σ · (N_j/N_0)^(−p)",
     kNonNegative},
    {"warmup", &Policy::warmup, "free steps before t = 0, as { steps, exploration_std, gain }"},
    {"rho_max", &Policy::rho_max, "the largest norm of an estimate", kPositiveOrInf},
    {"c_rho", &Policy::c_rho, "c in the shrinking radius c · N^(−1/4)", kPositiveOrInf},
    {"matrix_radius", &Policy::matrix_radius, "the radius of the Frobenius ball about F0",
     kPositiveOrInf},
    {"fixed_radius", &Policy::fixed_radius, "the constant radius of Remark 3", kPositive, "truth"},
    {"ridge", &Policy::ridge, "the penalty that pulls an estimate toward θ = 0", kNonNegative},
    {"pool", &Policy::pool, "false estimates from the last epoch alone"},
    {"scale", &Policy::scale, "the width of a draw, in standard deviations", kNonNegative},
});

std::vector<PolicyKind> ListKinds() {
  std::vector<PolicyKind> kinds{{"nominal", "The nominal optimal gain K0, never changed.", {}},
                                {"fixed", "A given gain, never changed.", {"gain"}}};
  for (const kernels::LearnerKind& learner : kernels::LearnerKinds()) {
    Words keys = Split(kLearnerKeys);
    for (const std::string_view key : Split(learner.keys)) keys.push_back(key);
    kinds.push_back({learner.name, learner.summary, keys});
  }
  kinds.push_back({kCustomKind, "A policy written in C++.", Split("first_epoch growth warmup")});
  return kinds;
}

}  // namespace

std::span<const PolicyKey> PolicyKeys() { return kPolicyKeys; }

const std::vector<PolicyKind>& PolicyKinds() {
  static const std::vector<PolicyKind> kKinds = ListKinds();
  return kKinds;
}

Words FileKinds() {
  Words names;
  for (const PolicyKind& kind : PolicyKinds()) {
    if (kind.name != kCustomKind) names.push_back(kind.name);
  }
  return names;
}

}  // namespace regretta::study
