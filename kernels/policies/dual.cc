// Dual control: cautious where the estimate is uncertain, and exploring just as much as the
// information is worth. Everything is taken at the estimate, so the policy needs no model.
//
// The prior. Nobody knows beforehand how good a model is, so the ridge is fitted to the data. The
// errors that feedback reveals then tell how large the hidden ones are likely to be.
//
// Caution. An error Δ in [A B] adds z'Δ'PΔz to the cost of a step from z = (x, u). The policy adds
// twice the posterior mean of that to the stage cost, which keeps its gain near those that it has
// tried. It holds the first gain until the data support the new one.
//
// Exploration. In an epoch of N steps that starts at t, it adds input noise of covariance
// (e/N)·S⁻¹, where e ≥ 0 minimizes
//
//   e·nu + 2(t + N) · tr(H (Λ + N·I₀ + e·I_η)⁻¹).
//
// The first term is what the noise costs, and the second is what the remaining uncertainty will
// cost. Λ is the precision of the estimate, I₀ the information in a step of feedback, and I_η what
// input noise of covariance S⁻¹ adds to it. An error v costs v'Hv a step. Only errors that feedback
// hides last long enough to matter, and along those S·DK[v] = B[v]'PF by (36).
#include "kernels/policies/shared_keys.h"

#include "kernels/algebra/inverse-inl.h"
#include "kernels/policies/least_squares-inl.h"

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
  };

  explicit Dual(const PolicyContext& context) : Learner(context) {}

  Action Start(Action usual) override {
    const ClosedLoop first = CloseLoop(PlantAt(usual.estimate), usual.K);
    P_ = Select(first.stable, first.P, model_.Q);
    usual.E = has_model_ ? Exploration(first, RelativeRisk(), NoLane(), 0, NextLength(0, 1))
                         : ExplorationWithoutModel();
    return usual;
  }

  Action Update(const EpochData& data) override {
    pooled_.Add(data);
    Projection theta = ProjectToBall(
        Solve(model_.basis, {pooled_.V(), pooled_.Y(), model_.basis.dimension, &weight_, ridge_}),
        settings_.rho_max);
    ridge_ = RefittedRidge(theta.point);
    const LinearPlant plant = PlantAt(theta.point);
    const Matrix risk = RelativeRisk();
    const Gain cautious =
        Lqr(model_, Beside(plant.A, plant.B), cost_ + kCaution * Dot(P_, model_.W) * risk).gain;

    ClosedLoop loop = CloseLoop(plant, cautious.K);
    Gain gain{cautious.K, cautious.exists & loop.stable};
    const Mask doubted = !(gain.exists & IsSupported(loop, risk));
    if (Any(doubted)) {
      // A gain that comes without a model is known to stabilize. A model's gain may prove not to.
      const ClosedLoop first = CloseLoop(plant, first_gain_);
      const Mask holds = has_model_ ? doubted & first.stable : doubted;
      gain = {Select(holds, first_gain_, gain.K), gain.exists | holds};
      loop.Replace(holds & first.stable, first);
    }
    P_ = Select(loop.stable, loop.P, P_);

    Action action = PlayOrKeepLast(std::move(gain), std::move(theta), data.action());
    action.E = Exploration(loop, risk, doubted, data.end_time(),
                           NextLength(data.epoch() + 1, data.steps()));
    return action;
  }

 private:
  static constexpr double kCaution = 2;  // the weight of the risk in the stage cost
  // The cost of exploring, as a share of the average cost:
  static constexpr double kMostExploration = 0.5;
  static constexpr double kLeastExplorationInDoubt = 0.1;

  // A gain on the estimated plant.
  struct ClosedLoop {
    Matrix B, K, F;
    Matrix P;      // the cost to go
    Matrix Sigma;  // the stationary covariance
    Mask stable;

    void Replace(const Mask& where, const ClosedLoop& other) {
      for (Matrix ClosedLoop::*part :
           {&ClosedLoop::K, &ClosedLoop::F, &ClosedLoop::P, &ClosedLoop::Sigma}) {
        this->*part = Select(where, other.*part, this->*part);
      }
      stable = (where & other.stable) | (stable & !where);
    }
  };

  // The uncertainty as a function of e: it costs tr(H (C⁻¹ + e·I_η)⁻¹) a step.
  struct Uncertainty {
    Matrix H;
    Matrix C;
    Matrix I_eta;
  };

  static Lanes Trace(const AnyMatrix auto& a) { return Dot(a, Matrix::Identity(a.rows)); }

  // One step of the empirical Bayes iteration ridge = k/‖θ̂‖², where k = tr(I − ridge·Λ⁻¹) counts
  // the parameters that the data have determined. The study's ridge is the mean of an exponential
  // prior, which counts as two more parameters. So the ridge never passes 1 + k/2 times that value,
  // and an error that feedback hides entirely is still explored in the end.
  [[nodiscard]] Lanes RefittedRidge(const Matrix& theta) const {
    const int d = model_.basis.dimension;
    const Matrix C = Posterior(pooled_.V());
    const Lanes count = kronecker_ ? model_.states() * Dot(C, pooled_.V()) : d - ridge_ * Trace(C);
    const Lanes k = Min(Max(count, 0), d);  // a nearly singular V can spoil the count
    const Lanes size = SquaredNorm(theta);
    const Lanes fitted = first_ridge_ * (k + 2) / (first_ridge_ * size + 2);
    // The prior spreads θ over the radius √(d/ridge). It widens only until that holds the estimate,
    // as a wider one lets the first steps on a poor model give wild gains.
    return Max(fitted, Min(d / size, first_ridge_));
  }

  [[nodiscard]] ClosedLoop CloseLoop(const LinearPlant& plant, const Matrix& K) const {
    const Matrix F = plant.A - plant.B * K;
    const Matrix stage_cost = model_.Q + Congruence(K.T(), model_.R);
    // The cost to go is the covariance of the transposed loop, in the transposed frame.
    Model transposed = model_;
    const auto& [to, from] = model_.frame.coordinates;
    transposed.frame.coordinates = {from.T(), to.T()};
    Matrix P = StationaryCovariance(transposed, Matrix(F.T()), stage_cost).Sigma;
    auto [Sigma, stable] = StationaryCovariance(model_, F, Matrix(model_.W));
    return {plant.B, K, F, std::move(P), std::move(Sigma), stable};
  }

  // The posterior covariance of θ after data with the Gram matrix V. In a Kronecker basis that is
  // W ⊗ C, and only the factor C is formed, as a matrix on (x, u + K0 x).
  [[nodiscard]] Matrix Posterior(const Matrix& V) const {
    const Basis& basis = model_.basis;
    const Lanes ridge = Select(0 < ridge_, ridge_, 1e-5);  // C must exist from the start
    if (!kronecker_) {
      return Cholesky(NormalMatrix(basis.directions, V, &weight_.Omega).PlusDiagonal(ridge))
          .Solve(Matrix::Identity(basis.dimension));
    }
    // One variance stands for W. This one gives the right risk both before data and after many.
    const Lanes variance = Dot(P_, model_.W) / Trace(P_);
    const Constant R = basis.row_space;
    const Cholesky precision(Congruence(R, V).PlusDiagonal(ridge * variance));
    return SymmetricProduct(R.T(), precision.Solve(Matrix(R)));
  }

  // The risk: the posterior mean of Δ'PΔ, divided by the average cost tr(PW), as a matrix on (x,
  // u).
  [[nodiscard]] Matrix RelativeRisk() const {
    const int n = model_.states();
    const int width = n + model_.inputs();
    const Matrix shear = Shear(Matrix(model_.K0));
    const Matrix C = Posterior(pooled_.V());
    if (kronecker_) return Congruence(shear.T(), C);

    const Constant E = model_.basis.directions;
    const Matrix CE = C * E;
    Matrix sum = Matrix::Zero(width, width);
    for (int i = 0; i < E.rows; ++i) {
      sum = sum + E.Rows(i, 1).Reshaped(n, width).T() * (P_ * CE.Rows(i, 1).Reshaped(n, width));
    }
    return 1 / Dot(P_, model_.W) * Congruence(shear.T(), sum);
  }

  // Whether the error of the estimate is unlikely to make the loop unstable. The variance of a slow
  // pole, over its squared margin, is about the loop's share of risk times its time constant. The
  // trigger cuts an unstable epoch short and a timetable does not, so a timetable asks for more.
  [[nodiscard]] Mask IsSupported(const ClosedLoop& loop, const Matrix& risk) const {
    const Matrix loop_risk = Congruence(BelowIdentity(-1 * loop.K).T(), risk);
    // Σ ⪰ W, unless the gain is so large that round-off has spoiled Σ.
    const Lanes share = Max(Dot(loop_risk, loop.Sigma), Dot(loop_risk, model_.W));
    const Lanes time_constant = Dot(loop.P, loop.Sigma) / Dot(loop.P, model_.W);
    const double bound = settings_.schedule.triggered() ? 2 : 0.25;
    // A fit to barely more steps than unknowns can be so wild that round-off decides its share.
    const double fewest_steps = has_model_ ? 0 : 2.0 * risk.rows;
    return (share < 0.1) & !(bound < share * time_constant) & (fewest_steps <= pooled_.steps());
  }

  // Under the trigger, an epoch is about as long as the one before.
  [[nodiscard]] Lanes NextLength(std::int64_t epoch, const Lanes& last) const {
    const Schedule& schedule = settings_.schedule;
    return schedule.triggered() ? Max(last, static_cast<double>(schedule.min_epoch))
                                : Lanes(static_cast<double>(schedule.Length(epoch)));
  }

  // With neither a model nor data, the noise costs as much as the first gain's response to one
  // disturbance. A gain of 0 leaves two guesses at the scale of the inputs, from the costs and from
  // the disturbance. The smaller is safer, as the noise can grow.
  [[nodiscard]] Matrix ExplorationWithoutModel() const {
    const int m = model_.inputs();
    const Lanes response = Dot(Congruence(first_gain_.T(), model_.R), model_.W);
    const Lanes guess =
        Min(Dot(model_.Q, model_.W), Trace(model_.R) * Trace(model_.W) / model_.states());
    const Lanes cost = Select(0 < response, response, 0.1 * guess);
    return Sqrt(cost / m) * Cholesky(Matrix(model_.R)).ColourInverse(Matrix::Identity(m));
  }

  // The factor E of the input noise, which is empty if no trajectory explores. S includes the risk,
  // so the noise on an input of unknown strength starts small and grows with what is known of it.
  [[nodiscard]] Matrix Exploration(const ClosedLoop& loop, const Matrix& risk, const Mask& doubted,
                                   const Lanes& t, const Lanes& N) const {
    const int n = model_.states();
    const int m = model_.inputs();
    const Lanes J = Dot(loop.P, model_.W);
    const Cholesky S(model_.R + Congruence(loop.B.T(), loop.P) + J * risk.Block(n, n, m, m));
    const Matrix V = pooled_.V() + N * Congruence(BelowIdentity(model_.K0 - loop.K), loop.Sigma);
    const Uncertainty left =
        UncertaintyAfter(V, Congruence(loop.P * loop.F, loop.Sigma), S.Solve(Matrix::Identity(m)));

    const Lanes least = Select(doubted, kLeastExplorationInDoubt * J, 0);
    const Lanes best = BestEnergy(left, m / (2 * (t + N))) * m / N;
    const Lanes cost = Min(Max(least, best), kMostExploration * J);
    const Mask explores = loop.stable & (0 < cost);
    if (!Any(explores)) return {};
    return Select(explores, Sqrt(cost / m) * S.ColourInverse(Matrix::Identity(m)),
                  Matrix::Zero(m, m));
  }

  // The uncertainty that remains after data with the Gram matrix V. `harm` is P F Σ F' P.
  [[nodiscard]] Uncertainty UncertaintyAfter(const Matrix& V, const Matrix& harm,
                                             const Matrix& S_inverse) const {
    const int n = model_.states();
    const int m = model_.inputs();
    const Matrix C = Posterior(V);
    // Every matrix is then a Kronecker product, of which only the factor for the inputs is needed.
    if (kronecker_) {
      return {Dot(model_.W, harm) * S_inverse, Matrix(C.Block(n, n, m, m)), S_inverse};
    }
    const Constant E = model_.basis.directions;
    const Matrix on_inputs = BlockDiagonal(Matrix::Zero(n, n), S_inverse);
    return {NormalMatrix(E, on_inputs, &harm), C, NormalMatrix(E, on_inputs, &weight_.Omega)};
  }

  // The e at which the uncertainty's cost falls at the rate `price`, or 0 if it never falls so
  // fast. That rate is a sum of terms h·c/(1 + e·c)², whose inverse root is concave and nearly
  // straight. So Newton's method on it rises to the answer in a few steps.
  static Lanes BestEnergy(const Uncertainty& left, const Lanes& price) {
    constexpr int kMostSteps = 20;
    const Matrix C_I_eta = left.C * left.I_eta;
    Lanes e = 0;
    Mask rising = !NoLane();
    for (int step = 0; step < kMostSteps; ++step) {
      const Matrix C = step == 0 ? left.C : Inverse((e * C_I_eta).PlusDiagonal(1)) * left.C;
      const Matrix X = C * left.I_eta;
      const Matrix fall = X * C;
      const Lanes rate = Dot(left.H, fall);
      rising = rising & (1.02 * price < rate);
      if (!Any(rising)) break;
      e = Select(rising, e + rate * (Sqrt(rate / price) - 1) / Dot(left.H, X * fall), e);
    }
    return e;
  }

  double first_ridge_ = options_.Number(kRidge);
  Lanes ridge_ = first_ridge_;
  bool has_model_ = Any(0 < SquaredNorm(model_.B0));
  bool kronecker_ = model_.basis.row_space.rows > 0;
  Matrix first_gain_{settings_.first_gain};
  Matrix cost_ = BlockDiagonal(model_.Q, model_.R);
  Weight weight_{model_.basis, Matrix(model_.W_inverse)};
  Regression pooled_{model_};
  Matrix P_;  // the cost to go of the last stable loop
};

}  // namespace

LearnerType DualType() { return TypeOf<Dual>(); }

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
