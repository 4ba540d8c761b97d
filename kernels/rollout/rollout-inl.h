// One epoch, step by step. It takes its process noise in whatever pieces the caller has.
#if defined(REGRETTA_ROLLOUT_ROLLOUT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ROLLOUT_ROLLOUT_INL_H
#undef REGRETTA_ROLLOUT_ROLLOUT_INL_H
#else
#define REGRETTA_ROLLOUT_ROLLOUT_INL_H
#endif

#include <optional>

#include "kernels/rollout/epoch-inl.h"
#include "kernels/rollout/steps-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

class Rollout {
 public:
  Rollout(const ClosedLoop& loop, const Matrix& x, std::int64_t steps, bool drop_first,
          const StreamName& exploration)
      : motion_{loop.H, x, Matrix::Zero(loop.H.cols + loop.H.rows, loop.H.cols)},
        first_state_(x),
        remaining_(steps),
        dropping_(drop_first) {
    if (loop.explored() > 0) eta_.emplace(Distribution{}, exploration, loop.explored(), steps);
  }

  [[nodiscard]] std::int64_t remaining() const { return remaining_; }
  [[nodiscard]] const Matrix& state() const { return motion_.x; }

  // Takes steps from the front of `noise`, until either it or the epoch runs out.
  template <class Sample>
  void Advance(Chunk<Sample>& noise) {
    if (dropping_) {
      Run(noise.Take(1));
      dropped_ = std::exchange(motion_.sums, Matrix::Zero(motion_.sums.rows, motion_.sums.cols));
      first_state_ = motion_.x;
      dropping_ = false;
    }
    if (noise.steps > 0 && remaining_ > 0) Run(noise.Take(remaining_));
  }

  [[nodiscard]] EpochSums Sums() const {
    const int n = motion_.H.rows;
    EpochSums sums;
    sums.gram = Gram(motion_.sums);
    sums.cross = Matrix(motion_.sums.Rows(motion_.H.cols, n));
    sums.next_gram = sums.gram.Block(0, 0, n, n) - Outer(first_state_) + Outer(motion_.x);
    sums.whole_gram = dropped_.rows == 0 ? sums.gram : sums.gram + Gram(dropped_);
    sums.end = motion_.x;
    return sums;
  }

 private:
  template <class Sample>
  void Run(Chunk<Sample> noise) {
    remaining_ -= noise.steps;
    if (!eta_) return Step(motion_, noise);
    while (noise.steps > 0) {
      const Chunk<float> eta = eta_->Take(noise.steps);
      StepTiled(motion_, noise.Take(eta.steps), eta);
    }
  }

  static Matrix Gram(const Matrix& sums) {
    Matrix gram(sums.cols, sums.cols);
    for (int i = 0; i < gram.rows; ++i) {
      for (int j = 0; j <= i; ++j) gram(i, j) = gram(j, i) = sums(i, j);
    }
    return gram;
  }

  Motion motion_;
  Matrix first_state_;  // of the transitions that are kept
  Matrix dropped_;      // the sums of the first transition, if it is not
  std::int64_t remaining_;
  bool dropping_;
  std::optional<Stream> eta_;
};

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
