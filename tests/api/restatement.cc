#include "tests/api/restatement.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "engine/model/decompositions.h"
#include "tests/api/restated_rules.h"

namespace regretta::restated {
namespace {

using kernels::Purpose;
constexpr double kNoLimit = std::numeric_limits<double>::infinity();

// Every product goes through here, so that Eigen's are compiled once.
Matrix Times(const Matrix& X, const Matrix& Y) { return X * Y; }
Matrix Times(const Matrix& X, const Matrix& Y, const Matrix& Z) { return Times(Times(X, Y), Z); }
Matrix Transposed(const Matrix& X) { return X.transpose(); }
Matrix Eye(Eigen::Index n) { return Matrix::Identity(n, n); }

Matrix Joined(const Plant& plant) {
  Matrix E(plant.B.rows(), plant.A.cols() + plant.B.cols());
  E << plant.A, plant.B;
  return E;
}

// Of a semidefinite X, whose rank is judged at a unit diagonal.
Matrix MoorePenrose(const Matrix& X) {
  const Matrix scale = X.diagonal().cwiseMax(1e-300).cwiseSqrt().cwiseInverse().asDiagonal();
  const Eigen::Index rank = (SymmetricEigenvalues(Times(scale, X, scale)).array() > 1e-12).count();
  if (rank == X.rows()) return InvertPositiveDefinite(X);
  const Matrix range = DecomposeSymmetric(X).vectors.rightCols(rank);
  return Times(range, InvertPositiveDefinite(Times(Transposed(range), X, range)),
               Transposed(range));
}

// The transitions of some steps, a column for each.
struct Transitions {
  Matrix z;
  Matrix next;

  void Append(const Transitions& more) {
    for (const auto& [ours, theirs] : {std::pair(&z, &more.z), {&next, &more.next}}) {
      ours->conservativeResize(theirs->rows(), ours->cols() + theirs->cols());
      ours->rightCols(theirs->cols()) = *theirs;
    }
  }
};

class Runner {
 public:
  Runner(const Plan& plan, const kernels::Kernel& kernel, std::int64_t index)
      : plan_(plan), kernel_(kernel), stream_{plan.study.sampling.seed, index} {}

  Trajectory Run() {
    if (policy_.kind == "dual") E_ = dual_.emplace(study_).Start(static_cast<double>(Length(0))).E;
    if (const auto& warmup = policy_.warmup) {
      K_ = warmup->gain.value_or(K_);
      const Matrix w = Disturbances(Purpose::kEpochProcess, -1, warmup->steps.value());
      Update(-1, 0, Steps(-1, study_.system.x0, w, warmup->exploration_std.value() * Eye(m_)));
    }
    const std::int64_t T = study_.sampling.horizons[0];
    const Matrix w = Disturbances(Purpose::kProcess, 0, T);
    Trajectory result;
    Matrix x = study_.system.x0;
    for (std::int64_t j = 0, t = 0;; t += Length(j++)) {
      const Matrix E = dual_ ? E_ : Exploration(j) * Eye(m_);
      const Transitions epoch = Steps(j, x, w.middleCols(t, std::min(Length(j), T - t)), E);
      Record(epoch, result);
      if (t + Length(j) >= T) {
        result.cost_regret =
            result.loss + Value(Gram(Transposed(study_.system.x0))) - Value(EndMoment(x, T - t, E));
        return result;
      }
      Update(j, t + Length(j), epoch);
      x = epoch.next.rightCols(1);
    }
  }

 private:
  [[nodiscard]] std::int64_t Length(std::int64_t j) const {
    const double first = policy_.fixed_radius ? std::ceil(4 / (rho_max_ * rho_max_))
                                              : static_cast<double>(policy_.first_epoch.value());
    const auto* growth = std::get_if<double>(&policy_.growth.value());
    return std::llround(std::ceil(first * (growth != nullptr ? std::pow(*growth, j) : j + 1)));
  }

  [[nodiscard]] double Exploration(std::int64_t j) const {
    const double ratio = static_cast<double>(Length(j)) / static_cast<double>(Length(0));
    return policy_.exploration_std.value_or(0) *
           std::pow(ratio, -policy_.exploration_decay.value_or(0));
  }

  [[nodiscard]] Matrix Draws(kernels::Distribution law, Purpose purpose, std::int64_t epoch,
                             Eigen::Index rows, Eigen::Index cols) const {
    std::vector<kernels::PerLane<float>> z(rows * cols);
    kernel_.draw(law, stream_.For(purpose, epoch), z);
    Matrix draws(rows, cols);
    for (Eigen::Index k = 0; k < draws.size(); ++k) draws(k) = z[k][0];
    return draws;
  }

  [[nodiscard]] Matrix Disturbances(Purpose purpose, int epoch, std::int64_t steps) const {
    const Noise& noise = study_.noise;
    if (noise.law == Law::kRecorded) return Transposed(noise.samples);
    return Times(Cholesky(noise.W).value(),
                 Draws({noise.law, noise.degrees}, purpose, epoch, n_, steps));
  }

  [[nodiscard]] Transitions Steps(std::int64_t j, Matrix x, const Matrix& w,
                                  const Matrix& E) const {
    const Matrix eta = Draws({}, Purpose::kExploration, j, m_, w.cols());
    Transitions epoch{Matrix(n_ + m_, w.cols()), Matrix(n_, w.cols())};
    for (Eigen::Index t = 0; t < w.cols(); ++t) {
      const Matrix u = Times(E, eta.col(t)) - Times(K_, x);
      epoch.z.col(t) << x, u;
      x = Times(truth_.A, x) + Times(truth_.B, u) + w.col(t);
      epoch.next.col(t) = x;
    }
    return epoch;
  }

  void Record(const Transitions& epoch, Trajectory& result) const {
    const Matrix deviation = epoch.z.bottomRows(m_) + Times(best_.K, epoch.z.topRows(n_));
    result.loss += deviation.cwiseProduct(Times(best_.S, deviation)).sum();
    result.visible_error.push_back(Times(Transposed(M_), estimate_ - theta_).norm());
    result.parameter_error.push_back((estimate_ - theta_).norm());
    result.gain_error.push_back((K_ - best_.K).norm());
  }

  [[nodiscard]] double Value(const Matrix& moment) const { return Times(best_.P, moment).trace(); }

  [[nodiscard]] Matrix EndMoment(const Matrix& x, std::int64_t steps, const Matrix& E) const {
    const Matrix G = truth_.A - Times(truth_.B, K_);
    const Matrix W = study_.noise.W + Gram(Transposed(Times(truth_.B, E)));
    Matrix X = Gram(Transposed(x));
    for (std::int64_t t = 0; t < steps; ++t) X = Times(G, X, Transposed(G)) + W;
    return X;
  }

  void Update(std::int64_t j, std::int64_t t, const Transitions& epoch) {
    if (policy_.kind == "fce" || !policy_.pool.value_or(true)) data_ = {};
    data_.Append(epoch);
    if (dual_) {
      const Feedback next =
          dual_->Update(Pooled(), static_cast<double>(t), static_cast<double>(Length(j + 1)));
      estimate_ = dual_->belief.mean;
      K_ = next.K;
      E_ = next.E;
      return;
    }
    const double radius =
        std::min(rho_max_, policy_.c_rho.value_or(kNoLimit) * std::pow(data_.z.cols(), -0.25));
    estimate_ = IntoBall(policy_.kind == "fce" ? Fce() : LeastSquares(j, radius), radius);
    if (policy_.options.empty()) {
      K_ = IterateRiccati(family_, estimate_).K;
    } else {  // only the optimistic policies have keys without a field
      const Matrix V = Pooled().zz + policy_.ridge.value() * Eye(n_ + m_);
      K_ = OptimisticGain(study_, Joined(family_.At(estimate_)), V, K_);
    }
  }

  [[nodiscard]] Sums Pooled() const {
    const Matrix zt = Transposed(data_.z);
    return {Gram(zt), Times(data_.next - Times(Joined(family_.nominal), data_.z), zt),
            static_cast<double>(zt.rows())};
  }

  // The mean, or for Thompson sampling a draw.
  Vector FromThePrior(std::int64_t j) {
    if (!belief_) belief_.emplace(study_);
    belief_->Condition(Pooled());
    const Matrix xi = Draws({}, Purpose::kPolicy, j, family_.dimension(), 1);
    return belief_->mean +
           policy_.scale.value_or(0) * Solve(Transposed(Cholesky(belief_->precision).value()), xi);
  }

  [[nodiscard]] Matrix Fce() const {
    const Eigen::Index kept = data_.z.cols() - 1;
    const Matrix xt = Transposed(data_.z.topRightCorner(n_, kept));
    const Matrix ols =
        Times(data_.next.rightCols(kept), xt, MoorePenrose(Times(Transposed(xt), xt)));
    const Matrix G = F0_ + IntoBall(ols - F0_, policy_.matrix_radius.value());
    const Matrix residual = G - (family_.nominal.A - Times(family_.nominal.B, K_));
    Matrix L(n_ * n_, M_.cols());
    for (Eigen::Index i = 0; i < M_.cols(); ++i) {
      const Plant change = family_.Change(M_.col(i));
      L.col(i) = (change.A - Times(change.B, K_)).reshaped();
    }
    const auto [Q, T] = Orthonormalize(L);
    return Times(M_, T, Times(Transposed(Q), residual.reshaped()));
  }

  [[nodiscard]] Matrix LeastSquares(std::int64_t j, double radius) {
    if (!policy_.ridge && std::isinf(rho_max_)) return FromThePrior(j);
    const Matrix y = data_.next - Times(Joined(family_.nominal), data_.z);
    Matrix U = Eye(family_.dimension());
    Matrix Omega = Eye(n_);
    if (policy_.kind == "pooled_fce") {
      U = M_;
      Omega = MoorePenrose(Gram(Transposed(y)) / y.cols() + MapOf(plan_.nominal.model.W_floor));
    } else if (policy_.kind == "thompson") {
      U = plan_.nominal.basis.space.Basis();
      Omega = InvertPositiveDefinite(study_.noise.W);
    }
    const Matrix zt = Transposed(data_.z);
    const auto [N, b] =
        NormalEquations(family_, U, Gram(zt), Times(y, zt), Omega,
                        policy_.ridge.value_or(static_cast<double>(U.cols()) / (radius * radius)));
    Matrix mu = Times(MoorePenrose(N), b);
    if (policy_.kind == "thompson") mu += Solve(Transposed(Cholesky(N).value()), ThompsonDraw(j));
    return Times(U, mu);
  }

  // With whole columns unknown, the draws go to one row of the plant after another. That holds for
  // a diagonal W; otherwise the kernel takes another square root of N.
  [[nodiscard]] Matrix ThompsonDraw(std::int64_t j) const {
    const Eigen::Index rows = plan_.nominal.basis.row_space.rows > 0 ? n_ : 1;
    Matrix xi = Draws({}, Purpose::kPolicy, j, family_.dimension() / rows, rows);
    if (rows == 1) xi.middleRows(M_.cols(), plan_.nominal.basis.redundant).setZero();
    return policy_.scale.value() * Transposed(xi).reshaped();
  }

  const Plan& plan_;
  const kernels::Kernel& kernel_;
  kernels::StreamName stream_;
  const Study& study_ = plan_.study;
  const Family& family_ = study_.system.family;
  const Policy& policy_ = study_.policies[0];
  Matrix M_ = plan_.nominal.structure.visible_space.Basis();
  const Vector& theta_ = plan_.truths[0].theta;
  Eigen::Index n_ = family_.states();
  Eigen::Index m_ = family_.inputs();
  double rho_max_ =
      policy_.fixed_radius ? std::get<double>(*policy_.fixed_radius) : policy_.rho_max.value();
  Plant truth_ = family_.At(theta_);
  Lqr best_ = IterateRiccati(family_, theta_);
  Vector estimate_ = Vector::Zero(family_.dimension());
  Matrix K0_ = IterateRiccati(family_, estimate_).K;
  Matrix K_ = study_.system.gain.value_or(K0_);
  Matrix E_;  // the exploration of dual
  Matrix F0_ = family_.nominal.A - Times(family_.nominal.B, K0_);
  Transitions data_;
  std::optional<Dual> dual_;
  std::optional<Belief> belief_;
};

}  // namespace

Lqr IterateRiccati(const Family& family, const Vector& theta) {
  const auto [A, B] = family.At(theta);
  Lqr lqr{family.Q, {}, {}, {}};
  for (int pass = 0; pass < 10000; ++pass) {
    lqr.S = family.R + Times(Transposed(B), lqr.P, B);
    lqr.K = SolvePositiveDefinite(lqr.S, Times(Transposed(B), lqr.P, A));
    lqr.F = A - Times(B, lqr.K);
    const Vector before = lqr.P.diagonal();
    lqr.P = Symmetrized(family.Q + Times(Transposed(lqr.K), family.R, lqr.K) +
                        Times(Transposed(lqr.F), lqr.P, lqr.F));
    if ((lqr.P.diagonal().cwiseQuotient(before).array() < 1 + 1e-14).all()) return lqr;
  }
  throw std::runtime_error("The Riccati iteration does not settle.");
}

NormalEquations::NormalEquations(const Family& family, const Matrix& U, const Matrix& G,
                                 const Matrix& Y, const Matrix& Omega, double ridge) {
  Matrix directions(Y.size(), U.cols());
  Matrix images(Y.size(), U.cols());
  for (Eigen::Index i = 0; i < U.cols(); ++i) {
    const Matrix E = Joined(family.Change(U.col(i)));
    directions.col(i) = E.reshaped();
    images.col(i) = Times(Omega, E, G).reshaped();
  }
  N = Symmetrized(Times(Transposed(directions), images)) + ridge * Eye(U.cols());
  b = Times(Transposed(directions), Times(Omega, Y).reshaped());
}

Matrix IntoBall(const Matrix& X, double radius) { return std::min(1.0, radius / X.norm()) * X; }

Trajectory Simulate(const Plan& plan, const kernels::Kernel& kernel, std::int64_t index) {
  return Runner(plan, kernel, index).Run();
}

}  // namespace regretta::restated
