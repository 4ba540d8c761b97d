// The best experiment that a loss can buy. With δ = u + Kx, let M be the expected sum of
// (x, δ)(x, δ)' over t steps, in coordinates in which S = I. Whatever a policy with the loss L
// does,
//
//   M ⪰ 0,    M_xx = [F B] M [F B]' + t·W + x0 x0',    tr M_δδ ≤ L.
//
// The uncertainty that such steps leave costs tr(H (Λ₀ + I(M))⁻¹) a step, which is convex in M.
#pragma once

#include <vector>

#include "engine/model/family.h"

namespace regretta {

// Parameters whose errors are independent of all others, in a basis in which Λ₀ = I.
struct ParameterGroup {
  Matrix loss_root;  // H = loss_root · loss_root'
  Matrix scores;     // [G_1 G_2 ...], with I(M) = Σ G_r M G_r'
};

// x_{t+1} = F x_t + B δ_t + w_{t+1}, with a stable F.
struct PerturbedLoop {
  Matrix F;
  Matrix B;
  Matrix W;
  Vector x0;
};

class ExperimentDesign {
 public:
  ExperimentDesign(const PerturbedLoop& loop, std::vector<ParameterGroup> groups);

  // tr H, the cost of a step before any data.
  [[nodiscard]] double FirstCost() const;

  // The least cost of a step over those M, to about 0.1%, for t > 0 and L > 0. It is NaN if
  // round-off defeats the search. Each search starts from the last, so t and L should rise slowly.
  [[nodiscard]] double LeastCost(double t, double L);

 private:
  struct Point;
  struct Derivatives;

  [[nodiscard]] Point At(Vector y) const;
  [[nodiscard]] Derivatives DerivativesAt(const Point& point, double mu) const;
  [[nodiscard]] Point Centred(Point point, double share) const;

  std::vector<ParameterGroup> groups_;
  // M = t·rest_ + start_ + Σ y_j M_j meets the dynamics for every y, and has the loss price_'y. The
  // y_j are the entries of M_δx and M_δδ.
  Matrix rest_;
  Matrix start_;
  Matrix moves_;  // a column for each M_j, with its lower triangle
  Vector price_;
  Eigen::MatrixXi place_;  // of the entry (a, b) in such a column
  double t_ = 0;
  double L_ = 0;
  Vector last_;  // y/L, well inside the last search's constraints
};

}  // namespace regretta
