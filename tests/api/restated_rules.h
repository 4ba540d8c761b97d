// The posterior, `dual` and the optimistic policies once more, from the formulas of
// docs/policies.md: with whole matrices over θ, in the user's coordinates, and by plain iteration.
#pragma once

#include "engine/study/study.h"

namespace regretta::restated {

// Sums over the steps so far, with y = x_next − A0 x − B0 u.
struct Sums {
  Matrix zz;
  Matrix yz;
  double steps = 0;
};

// The Gaussian posterior of θ: under the policy's ridge, else the study's deviations, else the
// default prior of `unknown = "AB"`.
class Belief {
 public:
  explicit Belief(const Study& study);
  void Condition(const Sums& sums);

  Matrix W;  // raised as the prior's is
  Vector mean;
  Matrix precision;
  Matrix covariance;

 private:
  const Study& study_;
  Matrix parts_;  // a column of variances for each
  Vector scales_;
  bool fitted_ = false;
};

// u = −Kx + Eη.
struct Feedback {
  Matrix K;
  Matrix E;
};

// On a timetable, and with no ball.
class Dual {
 public:
  explicit Dual(const Study& study);
  // Each is for an epoch of N steps, which starts at t.
  Feedback Start(double N);
  Feedback Update(const Sums& sums, double t, double N);

  Belief belief;

 private:
  struct Loop;
  [[nodiscard]] Loop Close(const Matrix& K) const;
  [[nodiscard]] Matrix Risk() const;
  [[nodiscard]] Matrix Noise(const Loop& loop, const Matrix& risk, bool doubted, double t,
                             double N) const;

  const Study& study_;
  const Family& family_ = study_.system.family;
  Matrix first_gain_;
  Matrix P_;
  double promised_cost_ = kernels::kUnlimited;
  double observed_cost_ = kernels::kUnlimited;
};

// The gain of an optimistic policy for the estimate Θ and the Gram matrix V, or else `last`.
Matrix OptimisticGain(const Study& study, const Matrix& Theta, const Matrix& V, const Matrix& last);

}  // namespace regretta::restated
