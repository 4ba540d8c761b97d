// Carries a pack's sums out of the lanes to a user's agents, and their decisions back in.
#if defined(REGRETTA_POLICIES_EXTERNAL_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_POLICIES_EXTERNAL_INL_H
#undef REGRETTA_POLICIES_EXTERNAL_INL_H
#else
#define REGRETTA_POLICIES_EXTERNAL_INL_H
#endif

#include <array>
#include <memory>
#include <vector>

#include "kernels/policies/learner-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

class ExternalLearner final : public Learner {
 public:
  explicit ExternalLearner(const Knowledge& known) : model_(known.model) {
    StreamName stream = known.stream.For(Purpose::kPolicy, 0);
    for (std::unique_ptr<ExternalAgent>& agent : agents_) {
      agent = known.controller.external->Spawn(stream);
      ++stream.trajectory;
    }
  }

  Decision Start(Decision /*usual*/) override {
    return Collect([&](int lane) HWY_ATTR { return agents_[lane]->Start(); });
  }

  Decision Update(const Evidence& evidence) override {
    constexpr double kZero = 0;
    const Constant no_gain{&kZero, model_.K0.rows, model_.K0.cols, 0, 0};
    const Matrix T = ToStateAndInput(model_, evidence, no_gain);
    const Matrix zz = Congruence(T, evidence.sums.gram);
    const Matrix xz = model_.L * evidence.sums.cross * T.T();
    const Matrix xx = Congruence(model_.L, evidence.sums.next_gram);
    return Collect([&](int lane) HWY_ATTR {
      return agents_[lane]->Update(
          {evidence.epoch, evidence.steps, LaneOf(zz, lane), LaneOf(xz, lane), LaneOf(xx, lane)});
    });
  }

 private:
  template <class Ask>
  Decision Collect(Ask ask) {
    Decision decision{.K = Matrix(model_.K0.rows, model_.K0.cols),
                      .estimate = Matrix(model_.basis.dimension, 1)};
    PerLane<double> exploration_std;
    for (int lane = 0; lane < kLanes; ++lane) {
      const ExternalDecision answer = ask(lane);
      SetLane(decision.K, lane, answer.gain);
      SetLane(decision.estimate, lane, answer.estimate);
      exploration_std[lane] = answer.exploration_std;
    }
    decision.exploration_std = Load(exploration_std);
    return decision;
  }

  const Model& model_;
  std::array<std::unique_ptr<ExternalAgent>, kLanes> agents_;
};

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
