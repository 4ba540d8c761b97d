// The coordinates in which a pass is simulated, and its plants as the kernel reads them.
#pragma once

#include "engine/plan/nominal.h"
#include "engine/plan/views.h"
#include "kernels/truth.h"

namespace regretta {

// A matrix in a row that is being written.
struct Slot {
  static Slot RowMajor(double* data, int rows, int cols) { return {data, rows, cols}; }
  void Set(const Matrix& X) const;

  double* data = nullptr;
  int rows = 0;
  int cols = 0;
};

using PlantRow = kernels::PlantFields<kernels::Constant>;
using PlantSlots = kernels::PlantFields<Slot>;

class Frame {
 public:
  Frame() = default;
  // In these coordinates, or in those where W = I if that costs little accuracy.
  Frame(const Study& study, const Nominal& nominal, Coordinates contracting);

  [[nodiscard]] const Coordinates& coordinates() const { return coordinates_; }
  // All that its plants share. `plants` is empty.
  [[nodiscard]] const kernels::Truth& shared() const { return shared_; }

  [[nodiscard]] int row_size() const { return PlantRow::Size(n_, m_, d_); }
  [[nodiscard]] PlantRow FieldsOf(const double* row) const { return {row, n_, m_, d_}; }
  [[nodiscard]] PlantSlots SlotsOf(double* row) const { return {row, n_, m_, d_}; }

  // Writes the row of a plant that is in force for ever. It comes in these coordinates, as do its
  // cost-to-go and its gain. θ is in the model's basis.
  void Write(const Plant& framed, const Matrix& P, const Matrix& K, const Vector& theta,
             double* row) const;
  // The same for one whose regulator is known in the user's coordinates, to the last bit.
  void Write(const Plant& framed, const Lqr& lqr, const Vector& theta, double* row) const;

 private:
  int n_ = 0, m_ = 0, d_ = 0;
  double least_state_weight_ = 0;  // λ_min(Q)
  Coordinates coordinates_;
  Numbers numbers_;
  kernels::Truth shared_;
};

}  // namespace regretta
