// Dual control: cautious where the estimate is uncertain, and exploring just as much as the
// information is worth. Everything is taken at the posterior's mean, so the policy needs no model.
// docs/policies.md has the formulas, and says on which plants the constants were chosen.
#include "kernels/policies/shared_keys.h"

#include "kernels/policies/posterior-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {
namespace {

constexpr std::array kDualKeys{kRidge};

class Dual final : public Learner {
 public:
  static constexpr LearnerKind kKind{
      .name = "dual",
      .summary = "Cautious control that explores only as much as the information is worth.",
      .options = kDualKeys,
      .needs = LearnerKind::Needs::kNothing,
      .growth = 1.25,
      .weighs_by_noise = true,
      .cautious = true,
  };

  explicit Dual(const PolicyContext& context) : Learner(context) {}

  Action Start(Action usual) override {
    if (!has_model_) {
      usual.E = BlindNoise();
      return usual;
    }
    posterior_->Condition(pooled_);
    const Loop first = Close(PlantAt(usual.estimate), first_gain_);
    P_ = Select(first.stable, first.P, P_);
    promised_cost_ = Dot(P_, model_.W);
    usual.E = Noise(first, Risk(), NoLane(), 0, NextLength(0, 1));
    return usual;
  }

  Action Update(const EpochData& data) override {
    pooled_.Add(data);
    posterior_->Condition(pooled_);
    Projection theta = ProjectToBall(posterior_->Theta(), settings_.rho_max);
    const LinearPlant plant = PlantAt(theta.point);
    const Matrix risk = Risk();

    Gain gain = CautiousGain(plant, risk);
    Loop loop = Close(plant, gain.K);
    gain.exists = gain.exists & loop.stable;
    const Mask doubted = !(gain.exists & IsSupported(loop, risk));
    if (Any(doubted)) HoldFirstGain(doubted, plant, gain, loop);
    P_ = Select(loop.stable, loop.P, P_);

    Action action = PlayOrKeepLast(std::move(gain), std::move(theta), data.action());
    action.E =
        Noise(loop, risk, doubted, data.end_time(), NextLength(data.epoch() + 1, data.steps()));
    return action;
  }

 private:
  // A gain on the estimated plant.
  struct Loop {
    Matrix B, K, F;
    Matrix P;      // the cost to go
    Matrix Sigma;  // the stationary covariance
    Mask stable;
  };

  [[nodiscard]] Loop Close(const LinearPlant& plant, const Matrix& K) const {
    const Matrix F = plant.A - plant.B * K;
    // The cost to go is the covariance of the transposed loop, in the transposed frame.
    Model transposed = model_;
    const auto& [to, from] = model_.frame.coordinates;
    transposed.frame.coordinates = {from.T(), to.T()};
    Matrix P = StationaryCovariance(transposed, Matrix(F.T()), CostUnder(K)).Sigma;
    auto [Sigma, stable] = StationaryCovariance(model_, F, Matrix(model_.W));
    return {plant.B, K, F, std::move(P), std::move(Sigma), stable};
  }

  [[nodiscard]] Matrix CostUnder(const Matrix& K) const {
    return model_.Q + Congruence(K.T(), model_.R);
  }

  // The mean stage cost of the steps so far, which rests on no estimate. NaN before the first.
  [[nodiscard]] Lanes ObservedCost() const {
    return Dot(cost_about_nominal_, pooled_.V()) / pooled_.steps();
  }

  // An error Δ in [A B] adds z'Δ'PΔz to the cost of a step from z = (x, u). The risk is the mean of
  // Δ'PΔ, as a share of the average cost J = tr(PW).
  [[nodiscard]] Matrix Risk() const {
    return 1 / Dot(P_, model_.W) * Congruence(Shear(Matrix(model_.K0)).T(), posterior_->Risk(P_));
  }

  // Paying for the risk keeps the gain near those that have been tried.
  [[nodiscard]] Gain CautiousGain(const LinearPlant& plant, const Matrix& risk) const {
    // A weight of 1 would be right for an error that is drawn anew at each step. This one lasts.
    constexpr double kCaution = 3;
    const Matrix H = cost_ + kCaution * Dot(P_, model_.W) * risk;
    return Lqr(model_, Beside(plant.A, plant.B), H).gain;
  }

  // Whether the error of the estimate is unlikely to make the loop unstable.
  [[nodiscard]] Mask IsSupported(const Loop& loop, const Matrix& risk) const {
    const Matrix loop_risk = Congruence(BelowIdentity(-1 * loop.K).T(), risk);
    // Σ ⪰ W, unless the gain is so large that round-off has spoiled Σ.
    const Lanes share = Max(Dot(loop_risk, loop.Sigma), Dot(loop_risk, model_.W));
    // The risk is a term of second order, which means little unless it is small.
    const Mask risk_is_small = share < 0.1;

    // The variance of a slow pole, over its squared margin, is about the share times the loop's
    // time constant. A margin of √2 deviations will do if the trigger or a ball limits the harm.
    // Otherwise one unstable epoch can outweigh a million trajectories, so it takes 6.
    const Lanes time_constant = Dot(loop.P, loop.Sigma) / Dot(loop.P, model_.W);
    const bool harm_is_limited = settings_.schedule.triggered() || settings_.rho_max < kUnlimited;
    const double squared_margin = harm_is_limited ? 2 : 36;
    const Mask pole_is_safe = !(1 < squared_margin * share * time_constant);

    // A fit to barely more steps than unknowns can be so wild that round-off decides its share.
    const Mask enough_steps = (has_model_ ? 0 : 2.0 * risk.rows) <= pooled_.steps();
    return risk_is_small & pole_is_safe & enough_steps;
  }

  // A first gain that comes without a model is known to stabilize, but a model's may prove not to.
  // The estimate alone often says so by chance, and a doubted gain may be wild. So the costs must
  // also have risen further than chance takes them: to ten times what the model promised.
  void HoldFirstGain(const Mask& doubted, const LinearPlant& plant, Gain& gain, Loop& loop) const {
    const Loop first = Close(plant, first_gain_);
    const Mask has_failed = (10 * promised_cost_ < ObservedCost()) & !first.stable;
    const Mask holds = doubted & !has_failed;
    gain = {Select(holds, first_gain_, gain.K), gain.exists | holds};

    const Mask replaced = holds & first.stable;
    for (Matrix Loop::*part : {&Loop::K, &Loop::F, &Loop::P, &Loop::Sigma}) {
      loop.*part = Select(replaced, first.*part, loop.*part);
    }
    loop.stable = loop.stable | replaced;
  }

  // Under the trigger, an epoch is about as long as the one before.
  [[nodiscard]] Lanes NextLength(std::int64_t epoch, const Lanes& last) const {
    const Schedule& schedule = settings_.schedule;
    return schedule.triggered() ? Max(last, static_cast<double>(schedule.min_epoch))
                                : Lanes(static_cast<double>(schedule.Length(epoch)));
  }

  // The factor E of the input noise for N steps from time t, or nothing if no trajectory explores.
  // S includes the risk, so the noise on an input of unknown strength starts small and then grows.
  [[nodiscard]] Matrix Noise(const Loop& loop, const Matrix& risk, const Mask& doubted,
                             const Lanes& t, const Lanes& N) const {
    const int n = model_.states();
    const int m = model_.inputs();
    const Lanes J = Dot(loop.P, model_.W);
    const Cholesky S(model_.R + Congruence(loop.B.T(), loop.P) + J * risk.Block(n, n, m, m));
    const Lanes remembered = Min(t + N, settings_.schedule.memory());
    const Lanes cost = WithinBudget(WorthwhileEnergy(loop, S, remembered) * m / N, J, doubted);
    const Mask explores = loop.stable & (0 < cost);
    if (!Any(explores)) return {};
    return Select(explores, NoiseCosting(cost, S), Matrix::Zero(m, m));
  }

  // Noise whose covariances sum to e·S⁻¹ costs e·m, and what it teaches will serve for about as
  // many steps again as it recalls. Only errors that feedback hides last that long, and those move
  // the gain by S·DK = ΔB'PF (36). The best e is where their cost falls at the price of the noise.
  [[nodiscard]] Lanes WorthwhileEnergy(const Loop& loop, const Cholesky& S,
                                       const Lanes& steps) const {
    const int m = model_.inputs();
    const Matrix harm = Congruence(loop.P * loop.F, loop.Sigma);
    const auto [rate, bend] = posterior_->Worth(harm, S.ColourInverse(Matrix::Identity(m)));
    const Lanes price = m / steps;
    // The rate's inverse root is nearly straight in e, so one step of Newton's method will do.
    return Select(price < rate, rate * (Sqrt(rate / price) - 1) / bend, 0);
  }

  // The noise costs at most half of a step, which keeps the state near its usual size, and at least
  // a tenth while a gain is in doubt, which only data can end. An estimate that is barely stable
  // has a huge J, and noise to match would wreck the trajectory, so the observed cost bounds it.
  [[nodiscard]] Lanes WithinBudget(const Lanes& cost, const Lanes& J, const Mask& doubted) const {
    const Lanes step = Min(J, ObservedCost());
    return Min(Max(Select(doubted, 0.1 * step, 0), cost), 0.5 * step);
  }

  // With neither a model nor data, the noise costs as much as the first gain's response to one
  // disturbance. Under a gain of 0 it starts well below the cost of the state, as it can grow.
  [[nodiscard]] Matrix BlindNoise() const {
    const Lanes response = Dot(Congruence(first_gain_.T(), model_.R), model_.W);
    const Lanes cost = Select(0 < response, response, 0.01 * Dot(model_.Q, model_.W));
    // If both are 0, nothing in the study gives the inputs a size.
    return NoiseCosting(Select(0 < cost, cost, 1), Cholesky(Matrix(model_.R)));
  }

  // The factor of a multiple of S⁻¹.
  [[nodiscard]] Matrix NoiseCosting(const Lanes& cost, const Cholesky& S) const {
    return Sqrt(cost / model_.inputs()) * S.ColourInverse(Matrix::Identity(model_.inputs()));
  }

  bool has_model_ = Any(0 < SquaredNorm(model_.B0));
  Matrix first_gain_{settings_.first_gain};
  Matrix cost_ = BlockDiagonal(model_.Q, model_.R);
  Matrix cost_about_nominal_ = Congruence(Shear(-1 * model_.K0).T(), cost_);  // on (x, u + K0 x)
  Regression pooled_{model_};
  std::unique_ptr<Posterior> posterior_ = Posterior::Of(model_, settings_);
  Matrix P_ = CostUnder(first_gain_);  // from then on, the cost to go of the last stable loop
  Lanes promised_cost_ = kUnlimited;   // the first gain's J on the model
};

}  // namespace

LearnerType DualType() { return TypeOf<Dual>(); }

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
