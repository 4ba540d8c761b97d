// The series of OffsetProblems, in lanes.
//
// Up to 1,024 terms are summed one by one. Later ones come from slow modes, and are sampled at
// strides that grow with h, so the work is logarithmic in both T and the slowest time constant τ.
// The relative error is about 1e-16·τ. A slow mode that also oscillates adds about 2e-4 at worst.
#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "kernels/algebra/cholesky-inl.h"
#include "kernels/algebra/doubling-inl.h"
#include "kernels/algebra/inverse-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

namespace {

constexpr std::int64_t kSingleTerms = 1024;
constexpr int kPanelLevels = 4;
constexpr int kPanelStrides = 1 << (kPanelLevels - 1);
// A stride is at most h/512, so a mode that it cannot resolve has died out by step h.
constexpr std::int64_t kStepsPerStride = 512;

// The sum of all terms from the first sample up to, but without, the last. By Euler and Maclaurin a
// trapezoid sum is a series in its step squared, so four of them extrapolate to a step of 1.
Lanes PanelSum(const Matrix& samples, double stride) {
  Lanes sums[kPanelLevels];
  std::array<double, kPanelLevels> squares{};
  const Lanes ends = 0.5 * (samples(kPanelStrides, 0) - samples(0, 0));
  for (int level = 0; level < kPanelLevels; ++level) {
    const double step = stride * (1 << level);
    Lanes sum = ends;
    for (int k = 0; k < kPanelStrides; k += 1 << level) sum = sum + samples(k, 0);
    sums[level] = step * sum;
    squares[level] = step * step;
  }
  for (int order = 1; order < kPanelLevels; ++order) {
    for (int k = 0; k + order < kPanelLevels; ++k) {
      const double weight = (1 - squares[k]) / (squares[k + order] - squares[k]);
      sums[k] = MulAdd(weight, sums[k + 1] - sums[k], sums[k]);
    }
  }
  return sums[0] - ends;
}

// Walks along the series, from one horizon to the next.
class OffsetSeries {
 public:
  OffsetSeries(const OffsetProblems& problems, const stack::Group& group)
      : n_(problems.states),
        m_(problems.inputs),
        A_(group.Gather(n_, n_, problems.A)),
        B_(group.Gather(n_, m_, problems.B)),
        Q_(group.Gather(n_, n_, problems.Q)),
        R_(group.Gather(m_, m_, problems.R)),
        W_(group.Gather(n_, n_, problems.W)),
        x0_(group.Gather(n_, 1, problems.x0)),
        P_(group.Gather(n_, n_, problems.P)),
        F_(A_ - B_ * group.Gather(m_, n_, problems.K)),
        D_(P_),
        P_h_(Matrix::Zero(n_, n_)) {}

  Lanes OffsetAt(std::int64_t horizon) {
    while (Any(open_) && h_ < std::min(horizon, kSingleTerms)) AddFirstTerm();
    while (Any(open_) && h_ + kPanelStrides <= horizon) AddPanel(horizon);
    for (; Any(open_) && h_ < horizon; ++h_) {
      sum_ = sum_ + Dot(D_, W_);
      Advance(0);
    }
    const Matrix P_T = horizon <= kSingleTerms ? Select(open_, P_h_, P_) : P_ - D_;
    return sum_ - Dot(x0_, P_T * x0_);
  }

 private:
  // Over s steps, D ← F_s' D (I − Γ_s D)⁻¹ F_s, where F_s = F^s and Γ_s = Σ_{k<s} F^k B S⁻¹ B'
  // F'^k.
  struct Stride {
    Matrix F;
    Matrix Gamma;
  };

  // A lane whose D is round-off beside its P adds nothing more.
  void SetGap(const Matrix& D) {
    Mask matters = NoLane();
    for (int i = 0; i < n_; ++i) matters = matters | (1e-15 * Abs(P_(i, i)) < Abs(D(i, i)));
    open_ = open_ & matters;
    D_ = Select(open_, D, Matrix::Zero(n_, n_));
  }

  // By the Riccati recursion itself, as P − D would cancel while P_h is small.
  void AddFirstTerm() {
    sum_ = sum_ + Dot(D_, W_);
    const Matrix BtP = B_.T() * P_h_;
    const Matrix K = Cholesky(R_ + SymmetricProduct(BtP, B_)).Solve(BtP * A_);
    const Matrix F = A_ - B_ * K;
    P_h_ = Q_ + Congruence(K.T(), R_) + Congruence(F.T(), P_h_);
    SetGap(SymmetricProduct(F.T(), D_ * F_));  // a product, in which nothing cancels
    ++h_;
  }

  // By 2^level steps at once.
  void Advance(int level) {
    if (strides_.empty()) {
      const Cholesky S(R_ + Congruence(B_.T(), P_));
      strides_.push_back({F_, Outer(S.SolveLower(B_.T()).T())});
    }
    while (std::ssize(strides_) <= level) {
      const Stride& last = strides_.back();
      strides_.push_back({last.F * last.F, last.Gamma + Congruence(last.F, last.Gamma)});
    }
    const auto& [F, Gamma] = strides_[level];
    SetGap(SymmetricProduct(F.T(), D_ * (Inverse((-1 * (Gamma * D_)).PlusDiagonal(1)) * F)));
  }

  void AddPanel(std::int64_t horizon) {
    const std::int64_t limit = std::min(h_ / kStepsPerStride, (horizon - h_) / kPanelStrides);
    const int level = std::countr_zero(std::bit_floor(static_cast<std::uint64_t>(limit)));
    const std::int64_t stride = std::int64_t{1} << level;
    Matrix samples(kPanelStrides + 1, 1);
    for (int k = 0; k <= kPanelStrides; ++k) {
      if (k > 0) Advance(level);
      samples(k, 0) = Dot(D_, W_);
    }
    sum_ = sum_ + PanelSum(samples, static_cast<double>(stride));
    h_ += kPanelStrides * stride;
  }

  int n_, m_;
  Matrix A_, B_, Q_, R_, W_, x0_;
  Matrix P_, F_;  // the stationary solution, and its closed loop
  Matrix D_;      // P − P_h
  Matrix P_h_;    // for as long as the terms are summed one by one
  std::vector<Stride> strides_;
  std::int64_t h_ = 0;
  Lanes sum_ = 0;  // of the terms before h
  Mask open_ = !NoLane();
};

}  // namespace

void SolveEachOffset(const OffsetProblems& problems) {
  const std::ptrdiff_t horizons = std::ssize(problems.horizons);
  for (stack::Group group{0, problems.count}; group.size() > 0; group.first += kActiveLanes) {
    OffsetSeries series(problems, group);
    Matrix offsets(1, static_cast<int>(horizons));
    for (int h = 0; h < horizons; ++h) offsets(0, h) = series.OffsetAt(problems.horizons[h]);
    group.Scatter(offsets, stack::Strided(problems.offsets, horizons));
  }
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
