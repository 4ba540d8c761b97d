#include "engine/model/horizon.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "engine/model/decompositions.h"

namespace regretta {
namespace {

constexpr std::int64_t kSingleTerms = 1024;
constexpr int kPanelLevels = 4;
constexpr int kPanelStrides = 1 << (kPanelLevels - 1);
// A stride is at most h/512, so a mode that it cannot resolve has died out by step h.
constexpr std::int64_t kStepsPerStride = 512;

// The series up to, but without, term h.
struct PartialSeries {
  std::int64_t h = 0;
  double sum = 0;
  Matrix D;  // P − P_h
};

bool HasConverged(const Matrix& D, const Matrix& P) {
  constexpr double kNegligible = 1e-20;
  return (D.diagonal().array().abs() <= kNegligible * P.diagonal().array().abs()).all();
}

double SeriesTerm(const Matrix& D, const Matrix& W) { return D.cwiseProduct(W).sum(); }

// Advances D by 2^level steps at once. Over s steps, D ← F_s' D (I − Γ_s D)⁻¹ F_s, where F_s = F^s
// and Γ_s = Σ_{k<s} F^k B S⁻¹ B' F'^k.
class Strides {
 public:
  Strides(const Plant& plant, const Lqr& lqr)
      : strides_{{lqr.F, Gram(SolveLower(ForgivingCholesky(lqr.S), plant.B.transpose()))}} {}

  Matrix Advance(const Matrix& D, int level) {
    while (std::ssize(strides_) <= level) {
      const auto& [F, Gamma] = strides_.back();
      Stride twice{F * F, Gamma + F * Gamma * F.transpose()};
      strides_.push_back(std::move(twice));
    }
    const auto& [F, Gamma] = strides_[level];
    const Matrix damped = Solve(Matrix::Identity(D.rows(), D.cols()) - Gamma * D, F);
    return Symmetrized(F.transpose() * D * damped);
  }

 private:
  struct Stride {
    Matrix F;
    Matrix Gamma;
  };
  std::vector<Stride> strides_;
};

// The sum of all terms from the first sample up to, but without, the last. By Euler and Maclaurin a
// trapezoid sum is a series in its step squared, so four of them extrapolate to a step of 1.
double PanelSum(const std::array<double, kPanelStrides + 1>& samples, double stride) {
  std::array<double, kPanelLevels> sums{};
  std::array<double, kPanelLevels> squares{};
  const double ends = (samples.back() - samples.front()) / 2;
  for (int level = 0; level < kPanelLevels; ++level) {
    const double step = stride * (1 << level);
    double sum = ends;
    for (int k = 0; k < kPanelStrides; k += 1 << level) sum += samples[k];
    sums[level] = step * sum;
    squares[level] = step * step;
  }
  for (int order = 1; order < kPanelLevels; ++order) {
    for (int k = 0; k + order < kPanelLevels; ++k) {
      sums[k] += (sums[k + 1] - sums[k]) * (1 - squares[k]) / (squares[k + order] - squares[k]);
    }
  }
  return sums[0] - ends;
}

void SumByStrides(const Plant& plant, const Lqr& lqr, const Matrix& W, std::int64_t horizon,
                  PartialSeries& series) {
  Strides strides(plant, lqr);
  auto& [h, sum, D] = series;
  while (h + kPanelStrides <= horizon && !HasConverged(D, lqr.P)) {
    const std::int64_t limit = std::min(h / kStepsPerStride, (horizon - h) / kPanelStrides);
    const int level = std::countr_zero(std::bit_floor(static_cast<std::uint64_t>(limit)));
    const std::int64_t stride = std::int64_t{1} << level;
    std::array<double, kPanelStrides + 1> samples{SeriesTerm(D, W)};
    for (int k = 1; k <= kPanelStrides; ++k) {
      D = strides.Advance(D, level);
      samples[k] = SeriesTerm(D, W);
    }
    sum += PanelSum(samples, static_cast<double>(stride));
    h += kPanelStrides * stride;
  }
  for (; h < horizon && !HasConverged(D, lqr.P); ++h) {
    sum += SeriesTerm(D, W);
    D = strides.Advance(D, 0);
  }
}

}  // namespace

double HorizonOffset(const Plant& plant, const Matrix& Q, const Matrix& R, const Lqr& lqr,
                     const Matrix& W, const Vector& x0, std::int64_t horizon) {
  const auto& [A, B] = plant;
  PartialSeries series{.D = lqr.P};
  auto& [h, sum, D] = series;
  Matrix P = Matrix::Zero(A.rows(), A.cols());  // P_h
  for (; h < std::min(horizon, kSingleTerms) && !HasConverged(D, lqr.P); ++h) {
    sum += SeriesTerm(D, W);
    const Matrix BtP = B.transpose() * P;
    const Matrix K = Solve(R + BtP * B, BtP * A);
    const Matrix F = A - B * K;
    P = Symmetrized(Q + K.transpose() * R * K + F.transpose() * P * F);
    D = Symmetrized(F.transpose() * D * lqr.F);  // a product, in which nothing cancels
  }
  if (h < horizon && !HasConverged(D, lqr.P)) {
    SumByStrides(plant, lqr, W, horizon, series);
    P = lqr.P - D;
  }
  return x0.size() == 0 ? sum : sum - x0.dot(P * x0);
}

}  // namespace regretta
