// The entry points of doubling.h: a problem in each lane.
#if defined(REGRETTA_ALGEBRA_BATCH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef REGRETTA_ALGEBRA_BATCH_INL_H
#undef REGRETTA_ALGEBRA_BATCH_INL_H
#else
#define REGRETTA_ALGEBRA_BATCH_INL_H
#endif

#include <algorithm>
#include <span>

#include "kernels/algebra/doubling.h"

#include "kernels/algebra/moments-inl.h"
#include "kernels/algebra/riccati-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::HWY_NAMESPACE {

namespace batch {

// Spare lanes repeat the last problem.
template <class Problem>
Matrix Gather(int n, std::span<Problem> pack, const double* Problem::*field) {
  Matrix a(n, n);
  for (int lane = 0; lane < kLanes; ++lane) {
    const Problem& problem = pack[std::min<std::size_t>(lane, pack.size() - 1)];
    SetLane(a, lane, Constant::RowMajor(problem.*field, n, n));
  }
  return a;
}

template <class Problem>
void Scatter(const Matrix& a, const Mask& solved, std::span<Problem> pack,
             double* Problem::*field) {
  const PerLane<double> flags = Stored(Indicator(solved));
  for (int lane = 0; lane < std::ssize(pack); ++lane) {
    const Constant values = LaneOf(a, lane);
    for (int k = 0; k < a.rows * a.cols; ++k)
      (pack[lane].*field)[k] = values(k / a.cols, k % a.cols);
    pack[lane].solved = flags[lane] != 0;
  }
}

}  // namespace batch

inline void SolveRiccatiPack(int n, std::span<RiccatiProblem> pack) {
  const auto [P, solved] = Doubling(batch::Gather(n, pack, &RiccatiProblem::A),
                                    batch::Gather(n, pack, &RiccatiProblem::G),
                                    batch::Gather(n, pack, &RiccatiProblem::Q), Matrix::Zero(n, n));
  batch::Scatter(P, solved, pack, &RiccatiProblem::P);
}

inline void SolveLyapunovPack(int n, std::span<LyapunovProblem> pack) {
  constexpr std::int64_t kForever = std::int64_t{1} << 62;
  // The caller's states may have any units, so the remainder has to be far below round-off.
  constexpr double kNegligible = 1e-60;
  const SecondMoments moments = Propagate(batch::Gather(n, pack, &LyapunovProblem::F),
                                          batch::Gather(n, pack, &LyapunovProblem::W),
                                          Matrix::Zero(n, 1), kForever, Wanted::kLast, kNegligible);
  batch::Scatter(moments.last, moments.settled, pack, &LyapunovProblem::X);
}

}  // namespace regretta::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
