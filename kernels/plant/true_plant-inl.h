// The true plant that is in force in each lane.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/truth.h"

#include "kernels/algebra/matrix-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

class TruePlant : public Truth, public PlantFields<View<Lanes>> {
 public:
  // `place` counts the trajectories of the call that come before these.
  TruePlant(const Truth& truth, const Model& model, int place)
      : Truth(truth), numbers_(1, plants.cols) {
    PlantFields::operator=({numbers_.data, model.states(), model.inputs(), model.basis.dimension});
    for (int lane = 0; lane < kActiveLanes; ++lane) {
      rows_[lane] = by_trajectory ? std::min(place + lane, plants.rows - 1) : 0;
    }
    Load();
  }
  TruePlant(const TruePlant&) = delete;
  TruePlant& operator=(const TruePlant&) = delete;
  ~TruePlant() = default;

  // The lanes whose plant is no longer in force at that time.
  [[nodiscard]] Mask Outdated(const Lanes& time) const { return until() <= time; }

  // Puts in force the plant of each lane's time, which never goes back.
  void MoveTo(const Lanes& time) {
    if (!Any(Outdated(time))) return;
    const PerLane<double> times = Stored(time);
    for (int lane = 0; lane < kActiveLanes; ++lane) {
      while (plants(rows_[lane], 0) <= times[lane]) ++rows_[lane];
    }
    Load();
  }

 private:
  void Load() {
    if (std::ranges::count(rows_, rows_[0]) == kActiveLanes) {
      return numbers_.Place(0, 0, plants.Rows(rows_[0], 1));
    }
    PerActiveLane<const double*> arrays;
    for (int lane = 0; lane < kActiveLanes; ++lane) arrays[lane] = &plants(rows_[lane], 0);
    Gather(arrays, numbers_);
  }

  Matrix numbers_;
  std::array<int, kActiveLanes> rows_;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
