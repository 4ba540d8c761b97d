#include "kernels/algebra/doubling-inl.h"

#include <limits>

#include "kernels/algebra/lqr-inl.h"
#include "kernels/algebra/moments-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

void SolveEachRiccati(int n, std::span<RiccatiProblem> problems) {
  for (stack::Group group{0, std::ssize(problems)}; group.size() > 0; group.first += kActiveLanes) {
    const auto gather = [&](const double* RiccatiProblem::*field)
                            HWY_ATTR { return group.Gather(n, n, stack::Field(problems, field)); };
    const auto [P, solved] = Doubling(gather(&RiccatiProblem::A), gather(&RiccatiProblem::G),
                                      gather(&RiccatiProblem::Q), Matrix::Zero(n, n));
    group.Scatter(P, stack::Field(problems, &RiccatiProblem::P));
    group.Report(solved, problems);
  }
}

void SolveEachLyapunov(int n, std::span<LyapunovProblem> problems) {
  constexpr std::int64_t kForever = std::int64_t{1} << 62;
  // The caller's states may have any units, so the remainder has to be far below round-off.
  constexpr double kNegligible = 1e-60;
  for (stack::Group group{0, std::ssize(problems)}; group.size() > 0; group.first += kActiveLanes) {
    const SecondMoments moments =
        Propagate(group.Gather(n, n, stack::Field(problems, &LyapunovProblem::F)),
                  group.Gather(n, n, stack::Field(problems, &LyapunovProblem::W)),
                  Matrix::Zero(n, 1), kForever, Wanted::kLast, kNegligible);
    group.Scatter(moments.last, stack::Field(problems, &LyapunovProblem::X));
    group.Report(moments.settled, problems);
  }
}

void SolveEachLqr(const LqrProblems& problems) {
  const int n = problems.states;
  const int m = problems.inputs;
  for (stack::Group group{0, problems.count}; group.size() > 0; group.first += kActiveLanes) {
    const auto gather = [&](int rows, int cols, MatrixStack source) HWY_ATTR {
      if (source.stride == 0) return Matrix(Constant::RowMajor(source.data, rows, cols));
      return group.Gather(rows, cols, stack::Strided(source.data, source.stride));
    };
    const auto [K, P, exists] = SolveLqr(gather(n, n, problems.A), gather(n, m, problems.B),
                                         gather(n, n, problems.Q), gather(m, m, problems.R));
    const Lanes one_or_nan = Select(exists, 1, std::numeric_limits<double>::quiet_NaN());
    group.Scatter(one_or_nan * K, stack::Strided(problems.K, m * n));
    group.Scatter(one_or_nan * P, stack::Strided(problems.P, n * n));
  }
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
