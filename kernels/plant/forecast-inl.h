// The expectations of an epoch given its start, for any noise law, in O(log N).
#pragma once

#include <bit>

#include "kernels/algebra/moments-inl.h"
#include "kernels/plant/closed_loop-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {

// The covariance of w_t + B E η_t.
inline Matrix Disturbance(const TruePlant& truth, const ClosedLoop& loop) {
  return loop.added() == 0 ? Matrix(truth.W)
                           : truth.W + Outer(loop.H.Cols(loop.states(), loop.added()));
}

// E x_N x_N'.
inline Matrix EndMoment(const TruePlant& truth, const ClosedLoop& loop, const Matrix& x,
                        std::int64_t steps) {
  return Propagate(loop.G(), Disturbance(truth, loop), x, steps, Wanted::kLast).last;
}

// From a sum over the states to that over the regressors, whose η has been drawn `count` times.
inline Matrix WithEta(const ClosedLoop& loop, Matrix of_states, const Lanes& count) {
  const int m = loop.added();
  if (m == 0) return of_states;
  return BlockDiagonal(of_states, Matrix::Zero(m, m).PlusDiagonal(count));
}

// The expected values of the like-named fields of EpochSums.
struct Forecast {
  Forecast(const TruePlant& truth, const ClosedLoop& loop, const Matrix& x, std::int64_t steps,
           bool drop_first)
      : transitions(static_cast<double>(drop_first ? steps - 1 : steps)) {
    SecondMoments moments =
        Propagate(loop.G(), Disturbance(truth, loop), x, steps, Wanted::kLastAndSum);
    whole_gram = WithEta(loop, std::move(moments.sum), static_cast<double>(steps));
    gram = drop_first ? whole_gram - WithEta(loop, Outer(x), 1) : whole_gram;
    end_moment = std::move(moments.last);
  }

  Forecast(const Lanes& steps, Matrix sum, Matrix last)
      : transitions(steps), gram(sum), whole_gram(std::move(sum)), end_moment(std::move(last)) {}

  Lanes transitions;
  Matrix gram;
  Matrix whole_gram;
  Matrix end_moment;
};

// Forecasts for a stable loop, over a number of steps that differs from lane to lane. Let Σ be the
// stationary covariance, Δ = x x' − Σ, and C = Σ_t G^t Δ G^t'. Then
//   E x_N x_N' = Σ + G^N Δ G^N'   and   Σ_{t<N} E x_t x_t' = N Σ + C − G^N C G^N'.
class LongRun {
 public:
  // The loop must outlive this object.
  LongRun(const TruePlant& truth, const ClosedLoop& loop, const Matrix& x,
          const Lanes& halving_time)
      : loop_(loop),
        settling_time_(64 * halving_time),
        Sigma_(Lyapunov(Disturbance(truth, loop))),
        Delta_(Outer(x) - Sigma_),
        C_(Lyapunov(Delta_)),
        gram_per_step_(WithEta(loop, Sigma_, 1)) {}

  [[nodiscard]] const Matrix& gram_per_step() const { return gram_per_step_; }

  // These two are for so many steps that G^N is negligible.
  [[nodiscard]] Matrix SettledGram(const Lanes& steps) const {
    return WithEta(loop_, steps * Sigma_ + C_, steps);
  }
  [[nodiscard]] Forecast Settled(const Lanes& steps) const {
    return {steps, SettledGram(steps), Sigma_};
  }

  [[nodiscard]] Forecast After(const Lanes& steps) const {
    const Matrix power = Power(Min(steps, settling_time_));
    return {steps, WithEta(loop_, steps * Sigma_ + (C_ - Congruence(power, C_)), steps),
            Sigma_ + Congruence(power, Delta_)};
  }

 private:
  // Σ_t G^t X G^t'.
  [[nodiscard]] Matrix Lyapunov(const Matrix& X) const {
    return Propagate(loop_.G(), X, Matrix::Zero(X.rows, 1), kForever, Wanted::kLast).last;
  }

  // G^N, from the leading bit of N down.
  [[nodiscard]] Matrix Power(Lanes N) const {
    Matrix power = Matrix::Identity(loop_.states());
    for (auto bit = std::bit_floor(static_cast<std::uint64_t>(Largest(N))); bit > 0; bit /= 2) {
      const Mask set = static_cast<double>(bit) <= N;
      power = power * power;
      if (Any(set)) power = Select(set, loop_.G() * power, power);
      N = N - Select(set, static_cast<double>(bit), 0);
    }
    return power;
  }

  const ClosedLoop& loop_;
  Lanes settling_time_;
  Matrix Sigma_;
  Matrix Delta_;
  Matrix C_;
  Matrix gram_per_step_;
};

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
