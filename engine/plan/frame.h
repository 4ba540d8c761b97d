// The coordinates in which a pass is simulated, and its plants as the kernel reads them.
#pragma once

#include "engine/plan/nominal.h"
#include "engine/plan/numbers.h"
#include "kernels/truth.h"

namespace regretta {

// A plant with its cost-to-go and its gain, all in the coordinates of a Frame.
struct FramedPlant {
  Eigen::Ref<const RowMajorMatrix> A, B, P, K;
};

class Frame {
 public:
  Frame() = default;
  // In these coordinates, or in those where W = I if that costs little accuracy.
  Frame(const Study& study, const Nominal& nominal, Coordinates contracting);

  [[nodiscard]] const Coordinates& coordinates() const { return coordinates_; }
  // All that its plants share. `plants` is empty.
  [[nodiscard]] const kernels::Truth& shared() const { return shared_; }

  [[nodiscard]] int row_size() const { return kernels::PlantFields<double>::Size(n_, m_, d_); }
  [[nodiscard]] kernels::PlantFields<double> FieldsOf(const double* row) const {
    return {row, n_, m_, d_};
  }

  // Writes the row of a plant that is in force for ever. θ is in the model's basis.
  void Write(const FramedPlant& plant, const Vector& theta, double* row) const;
  // The same for one whose regulator is known in the user's coordinates, to the last bit.
  void Write(const Plant& framed, const Lqr& lqr, const Vector& theta, double* row) const;

 private:
  int n_ = 0, m_ = 0, d_ = 0;
  double least_state_weight_ = 0;  // λ_min(Q)
  Coordinates coordinates_;
  Numbers numbers_;
  kernels::Truth shared_;
};

// A field of a row that the caller owns, to be written.
inline double& Writable(const double& number) { return const_cast<double&>(number); }
inline Eigen::Map<RowMajorMatrix> Writable(kernels::Constant X) {
  return {&Writable(*X.data), X.rows, X.cols};
}

}  // namespace regretta
