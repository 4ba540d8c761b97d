#include "engine/model/horizon.h"

#include "engine/model/normalized_loop.h"
#include "engine/model/riccati.h"
#include "kernels/algebra/doubling.h"

namespace regretta {
namespace {

std::vector<double> OffsetsAsGiven(const Plant& plant, const Matrix& Q, const Matrix& R,
                                   const Lqr& lqr, const Matrix& W, const Vector& x0,
                                   std::span<const std::int64_t> horizons) {
  const Matrix A = plant.A.transpose();  // the kernel reads row by row
  const Matrix B = plant.B.transpose();
  const Matrix K = lqr.K.transpose();

  std::vector<double> offsets(horizons.size());
  kernels::SolveOffsets({.count = 1,
                         .states = static_cast<int>(K.rows()),
                         .inputs = static_cast<int>(K.cols()),
                         .A = {A.data()},
                         .B = {B.data()},
                         .Q = {Q.data()},
                         .R = {R.data()},
                         .W = {W.data()},
                         .x0 = {x0.data()},
                         .P = {lqr.P.data()},
                         .K = {K.data()},
                         .horizons = horizons,
                         .offsets = offsets.data(),
                         .few = true});
  return offsets;
}

}  // namespace

std::vector<double> HorizonOffsets(const Plant& plant, const Matrix& Q, const Matrix& R,
                                   const Lqr& lqr, const Matrix& W, const Vector& x0,
                                   std::span<const std::int64_t> horizons) {
  if (DoublingIsAccurate(lqr.P)) return OffsetsAsGiven(plant, Q, R, lqr, W, x0, horizons);
  const NormalizedLoop loop(plant, Q, R, lqr);

  return OffsetsAsGiven(loop.plant(), loop.Q(), loop.R(), loop.lqr(), loop.states().Covariance(W),
                        loop.states().States(x0), horizons);
}

}  // namespace regretta
