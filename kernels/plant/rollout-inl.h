// The steps of one epoch, and their sums. It takes its noise in whatever pieces the caller has.
#pragma once

#include "kernels/plant/closed_loop-inl.h"
#ifdef REGRETTA_SINGLE_LAYOUT
#include "kernels/steps/single_steps-inl.h"
#else
#include "kernels/steps/pack_steps-inl.h"
#endif

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

class Rollout {
 public:
  // The loop must outlive the rollout.
  Rollout(const TruePlant& truth, const ClosedLoop& loop, const Matrix& x,
          Clock clock = Clock::kOwn)
      : noise_factor_(truth.noise_factor), H_(loop.H), stepper_(loop.H, x, clock), first_x_(x) {}

  [[nodiscard]] const Matrix& x() const { return stepper_.x(); }

  // Goes on under the plant to which the loop has changed.
  void Follow(const ClosedLoop& loop) { stepper_.Reload(loop.H); }

  // Steps through the chunk. η has as many steps as the draws, or a width of 0. The lanes that are
  // not needed may or may not be left behind.
  void Run(const NoiseChunk& draws, Chunk<float> eta, const Mask& needed = !NoLane()) {
    if (IsNoise(draws)) return stepper_.Run(draws.drawn, eta, needed);
    stepper_.Run(ChunkOf(Noise(draws)), ChunkOf(MatrixOf(eta)), needed);
  }

  // The same under a safeguard, given a row of v for each step, or none if v is 0. Returns the
  // largest ‖x_t‖² from which a step was taken.
  Lanes RunWatched(const NoiseChunk& draws, const Matrix& v, const Mask& needed) {
    if (IsNoise(draws) && v.rows == 0) return stepper_.RunWatched(draws.drawn, {}, needed);
    return stepper_.RunWatched(ChunkOf(Noise(draws)), ChunkOf(v), needed);
  }

  // The noise that the draws stand for, with a row for each step.
  [[nodiscard]] Matrix Noise(const NoiseChunk& draws) const {
    Matrix z = draws.drawn.steps > 0 ? MatrixOf(draws.drawn) : MatrixOf(draws.recorded);
    if (noise_factor_.rows == 0) return z;
    return z * noise_factor_.T();
  }

  // One step of the `live` lanes, whose regressor is s and in the others 0, under a row of Noise.
  // It adds the same terms in the same order as Run does. After the last such step in a row, call
  // Flush.
  HWY_INLINE void StepWhere(const Mask& live, const Matrix& s, const View<Lanes>& w) {
    stepper_.StepWhere(live, s, w);
  }

  void Flush() { stepper_.Flush(); }

  // As StepWhere, for a first step that counts in the loss, but that the policy does not learn
  // from.
  void StepAndDrop(const Mask& live, const Matrix& s, const NoiseChunk& draws) {
    dropped_ = s;
    first_x_ = Select(live, H_ * s + Noise(draws).T(), first_x_);
    stepper_.MoveTo(first_x_);
  }

  // Restore undoes, in some lanes, every Run since Save.
  [[nodiscard]] Stepper::Snapshot Save() const { return stepper_.Save(); }
  // Brings a snapshot up to date in some lanes.
  void Save(const Mask& where, Stepper::Snapshot& saved) const { stepper_.Save(where, saved); }
  void Restore(const Mask& where, const Stepper::Snapshot& saved) {
    if (Any(where)) stepper_.Restore(where, saved);
  }

  // Forgets the steps of those lanes, which begin again from x.
  void Restart(const Mask& where, const ClosedLoop& loop, const Matrix& x) {
    Restore(where, Stepper(loop.H, x, Clock::kOwn).Save());
    first_x_ = Select(where, x, first_x_);
    if (dropped_.rows > 0) dropped_ = Select(where, Matrix::Zero(dropped_.rows, 1), dropped_);
  }

  // Σ s s' over every step so far.
  [[nodiscard]] Matrix Gram() const {
    return dropped_.rows == 0 ? stepper_.Gram() : WithDropped(stepper_.Gram());
  }

  [[nodiscard]] EpochSums Sums() const {
    EpochSums sums{
        .gram = stepper_.Gram(), .cross = stepper_.Cross(), .start = first_x_, .end = x()};
    sums.whole_gram = dropped_.rows == 0 ? sums.gram : WithDropped(sums.gram);
    return sums;
  }

 private:
  [[nodiscard]] bool IsNoise(const NoiseChunk& draws) const {
    return draws.drawn.steps > 0 && noise_factor_.rows == 0;
  }

  [[nodiscard]] Matrix WithDropped(const Matrix& gram) const {
    return MulAdd(dropped_, dropped_.Reshaped(1, dropped_.rows), gram);
  }

  Constant noise_factor_;
  View<Lanes> H_;
  Stepper stepper_;
  Matrix first_x_;  // of the transitions that are kept
  Matrix dropped_;  // the regressor of the one that is not
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
