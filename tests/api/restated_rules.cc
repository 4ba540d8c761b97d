#include "tests/api/restated_rules.h"

#include <algorithm>
#include <cmath>

#include "engine/model/decompositions.h"
#include "engine/model/lyapunov.h"
#include "tests/api/restatement.h"

namespace regretta::restated {
namespace {

double Inner(const Matrix& X, const Matrix& Y) { return X.cwiseProduct(Y).sum(); }
Matrix Identity(Eigen::Index n) { return Matrix::Identity(n, n); }

Matrix Blocks(const Matrix& X, const Matrix& Y) {
  Matrix Z = Matrix::Zero(X.rows() + Y.rows(), X.cols() + Y.cols());
  Z.topLeftCorner(X.rows(), X.cols()) = X;
  Z.bottomRightCorner(Y.rows(), Y.cols()) = Y;
  return Z;
}

// From x to (x, −Kx).
Matrix Lift(const Matrix& K) { return SideBySide(Identity(K.cols()), -K.transpose()).transpose(); }

struct Solution {
  Matrix K;
  Matrix P;
};

// Value iteration from P, under the stage cost z'Hz. Empty if it has no minimum, or never settles.
std::optional<Solution> Regulate(const Matrix& Theta, const Matrix& H, Matrix P) {
  const Eigen::Index n = Theta.rows();
  const Eigen::Index m = Theta.cols() - n;
  for (int pass = 0; pass < 10000; ++pass) {
    const Matrix M = H + Theta.transpose() * P * Theta;
    if (!Cholesky(M.bottomRightCorner(m, m))) break;
    const Matrix K = SolvePositiveDefinite(M.bottomRightCorner(m, m), M.bottomLeftCorner(m, n));
    const Matrix next = Symmetrized(Lift(K).transpose() * M * Lift(K));
    if ((next - P).norm() < 1e-14 * P.norm()) return Solution{K, next};
    P = next;
  }
  return std::nullopt;
}

// The usual variances of z.
Vector Usual(const Study& study) {
  const Family& family = study.system.family;
  const Matrix& W = study.noise.W;
  const bool has_model = study.system.has_model;
  const Lqr lqr = IterateRiccati(family, Vector::Zero(family.dimension()));
  const Matrix K = has_model ? lqr.K : study.system.gain.value();
  const double J = Inner(has_model ? lqr.P : family.Q + K.transpose() * family.R * K, W);
  const Matrix U = (J / 10 / family.inputs() * lqr.S.diagonal().cwiseInverse()).asDiagonal();
  const Matrix Bt = family.nominal.B.transpose();
  const Matrix Sigma = SolveLyapunov(lqr.F, W + Bt.transpose() * U * Bt).value();
  return (Lift(K) * Sigma * Lift(K).transpose() + Blocks(0 * W, U)).diagonal();
}

Matrix DefaultVariances(const Study& study, const Matrix& W) {
  const Family& family = study.system.family;
  const Vector s2 = Usual(study);
  const Matrix size = EntrySizes(family.nominal).Joined();
  const Lqr lqr = IterateRiccati(family, Vector::Zero(family.dimension()));
  const Matrix FtP = lqr.F.transpose() * lqr.P;
  const Matrix G = FtP.transpose() * SolveLyapunov(lqr.F, study.noise.W).value() * FtP;
  const double J = Inner(lqr.P, study.noise.W);
  Matrix parts(family.dimension(), 2);
  for (int k = 0; k < family.dimension(); ++k) {
    Eigen::Index i = 0;
    Eigen::Index j = 0;
    family.Parameter(k).Joined().maxCoeff(&i, &j);
    const double harm = family.states() * G(i, i) * s2[i] / (J * J);
    const double r = std::max(0.1 * std::sqrt(s2[i]) / std::pow(std::max(1.0, harm), 5.0 / 8),
                              0.002 * std::sqrt(W(i, i)));
    parts.row(k) << std::pow(0.2 * size(i, j), 2), r * r / s2[j];
    if (!study.system.has_model) parts.row(k) << 0, 1e5 * W(i, i) / s2[j];
  }
  return parts;
}

// tr(left · E_i · right · E_k') for every i and k.
Matrix Pairs(const Family& family, const Matrix& left, const Matrix& right) {
  return NormalEquations(family, Identity(family.dimension()), right,
                         Matrix::Zero(left.rows(), right.rows()), left, 0)
      .N;
}

double OptionOf(const Study& study, const char* name) {
  return std::get<double>(study.policies[0].options.at(name));
}

Matrix StageCost(const Study& study) {
  return Blocks(study.system.family.Q, study.system.family.R);
}

std::optional<Matrix> IrlqrGain(const Study& study, const Matrix& Theta, const Matrix& V) {
  const double g =
      OptionOf(study, "g1") + OptionOf(study, "g2") * std::sqrt(SymmetricEigenvalues(V).maxCoeff());
  const Matrix O = g * InvertPositiveDefinite(V);
  const Matrix H = StageCost(study);
  if (SymmetricEigenvalues(O).maxCoeff() >= 0.95 * SymmetricEigenvalues(H)(0)) return std::nullopt;
  return Regulate(Theta, H - O, study.system.family.Q).value().K;
}

Matrix LaglqGain(const Study& study, const Matrix& Theta, const Matrix& V) {
  const Eigen::Index n = Theta.rows();
  const Matrix wide = SideBySide(Theta, Identity(n));
  const Matrix C = Blocks(-std::pow(OptionOf(study, "beta"), 2) * InvertPositiveDefinite(V),
                          OptionOf(study, "penalty") * Identity(n));
  const auto gain_at = [&](double mu) {
    return Regulate(wide, Blocks(StageCost(study), 0 * Identity(n)) + mu * C,
                    study.system.family.Q);
  };
  double low = 1e-6;
  double high = 1e6;
  while (high > low * (1 + 1e-7)) {
    const double mu = std::sqrt(low * high);
    const std::optional<Solution> at = gain_at(mu);
    const auto Sigma = at ? SolveLyapunov(wide * Lift(at->K), Identity(n)) : std::nullopt;
    const bool too_small =
        at && Sigma && Inner(Lift(at->K).transpose() * C * Lift(at->K), *Sigma) > 0;
    (too_small ? low : high) = mu;
  }
  return gain_at(low).value().K.topRows(Theta.cols() - n);
}

// The nearest point to D with tr(D V D') ≤ bound, by bisection on its multiplier.
Matrix IntoEllipsoid(const Matrix& D, const Matrix& V, double bound) {
  const auto at = [&](double nu) {
    return D * InvertPositiveDefinite(Identity(V.rows()) + nu * V);
  };
  double low = 0;
  double high = 1e3;
  for (int k = 0; k < 70; ++k) {
    const double nu = (low + high) / 2;
    (Inner(at(nu) * V, at(nu)) > bound ? low : high) = nu;
  }
  return at(high);
}

Matrix OfuGain(const Study& study, const Matrix& centre, const Matrix& V) {
  Matrix Theta = centre;
  Solution best = Regulate(Theta, StageCost(study), study.system.family.Q).value();
  for (int step = 0; step < 100; ++step) {
    const Matrix F = Theta * Lift(best.K);
    const Matrix Sigma = SolveLyapunov(F, Identity(F.rows())).value();
    const Matrix gradient = 2 * (best.P.transpose() * F * Sigma * Lift(best.K).transpose());
    Theta =
        centre + IntoEllipsoid(Theta - centre - 0.01 * gradient, V, OptionOf(study, "ellipsoid"));
    const Solution next = Regulate(Theta, StageCost(study), best.P).value();
    if (std::abs(next.P.trace() / best.P.trace() - 1) <= 1e-6) break;
    best = next;
  }
  return best.K;
}

}  // namespace

Belief::Belief(const Study& study)
    : W(study.noise.W + Matrix(1e-6 * study.noise.W.diagonal().asDiagonal())), study_(study) {
  const std::optional<double>& ridge = study.policies[0].ridge;
  const Vector& deviations = study.system.deviations;
  if (ridge) {
    parts_.setConstant(study.system.family.dimension(), 1, 1 / *ridge);
  } else {
    parts_ = deviations.size() > 0 ? Matrix(deviations.cwiseAbs2()) : DefaultVariances(study, W);
  }
  fitted_ = study.system.has_model && (ridge || deviations.size() == 0);
  scales_.setOnes(parts_.cols());
}

void Belief::Condition(const Sums& sums) {
  const Family& family = study_.system.family;
  if (fitted_ && mean.size() > 0) {
    const Eigen::ArrayXd v = (parts_ * scales_).array();
    for (Eigen::Index c = 0; c < scales_.size(); ++c) {
      const Eigen::ArrayXd share = scales_[c] * parts_.col(c).array() / v;
      scales_[c] = (scales_[c] * (share * mean.array().square() / v).sum() + 1) /
                   ((share * (1 - covariance.diagonal().array() / v)).sum() + 1);
    }
  }
  const auto [Gamma, b] = NormalEquations(family, Identity(family.dimension()), sums.zz, sums.yz,
                                          InvertPositiveDefinite(W), 0);
  precision = Gamma;
  precision.diagonal() += (parts_ * scales_).cwiseInverse();
  covariance = InvertPositiveDefinite(precision);
  mean = covariance * b;
}

struct Dual::Loop {
  Matrix K, F;
  bool stable = false;
  Matrix P = {}, Sigma = {};
};

Dual::Dual(const Study& study)
    : belief(study),
      study_(study),
      first_gain_(
          study.system.gain.value_or(IterateRiccati(family_, Vector::Zero(family_.dimension())).K)),
      P_(Lift(first_gain_).transpose() * StageCost(study) * Lift(first_gain_)) {}

Dual::Loop Dual::Close(const Matrix& K) const {
  const Matrix F = family_.At(belief.mean).Joined() * Lift(K);
  if (SpectralRadius(F) >= 1) return {K, F};
  return {K, F, true,
          SolveLyapunov(F.transpose(), Lift(K).transpose() * StageCost(study_) * Lift(K)).value(),
          SolveLyapunov(F, study_.noise.W).value()};
}

Matrix Dual::Risk() const {
  Matrix risk = 0 * StageCost(study_);
  for (int i = 0; i < family_.dimension(); ++i) {
    risk += family_.Parameter(i).Joined().transpose() * P_ *
            family_.Change(belief.covariance.col(i)).Joined();
  }
  return Symmetrized(risk) / Inner(P_, study_.noise.W);
}

Matrix Dual::Noise(const Loop& loop, const Matrix& risk, bool doubted, double t, double N) const {
  const int m = family_.inputs();
  if (!loop.stable) return Matrix::Zero(m, m);
  const double J = Inner(loop.P, study_.noise.W);
  const Matrix B = family_.At(belief.mean).B;
  const Matrix S = family_.R + B.transpose() * loop.P * B + J * risk.bottomRightCorner(m, m);
  const Matrix on_inputs = Blocks(0 * loop.P, InvertPositiveDefinite(S));
  const Matrix FtP = loop.F.transpose() * loop.P;
  const Matrix H = Pairs(family_, FtP.transpose() * loop.Sigma * FtP, on_inputs);
  const Matrix& C = belief.covariance;
  const Matrix X = C * Pairs(family_, InvertPositiveDefinite(belief.W), on_inputs);
  const double rate = Inner(H, X * C);
  const double bend = Inner(H, X * (X * C));
  const double price = m / (t + N);
  const double e = rate > price ? rate * (std::sqrt(rate / price) - 1) / bend : 0;
  const double step = std::min(J, observed_cost_);
  const double cost = std::clamp(e * m / N, doubted ? step / 10 : 0, step / 2);
  return std::sqrt(cost / m) * InvertLower(Cholesky(S).value()).transpose();
}

Feedback Dual::Start(double N) {
  const Matrix& R = family_.R;
  if (!study_.system.has_model) {
    const double cost = Inner(first_gain_.transpose() * R * first_gain_, study_.noise.W);
    return {first_gain_,
            std::sqrt(cost / family_.inputs()) * InvertLower(Cholesky(R).value()).transpose()};
  }
  belief.Condition({0 * StageCost(study_), 0 * family_.nominal.Joined()});
  const Loop loop = Close(first_gain_);
  P_ = loop.P;
  promised_cost_ = Inner(P_, study_.noise.W);
  return {first_gain_, Noise(loop, Risk(), false, 0, N)};
}

Feedback Dual::Update(const Sums& sums, double t, double N) {
  belief.Condition(sums);
  observed_cost_ = Inner(StageCost(study_), sums.zz) / sums.steps;
  const Matrix& W = study_.noise.W;
  const Matrix risk = Risk();
  const Matrix cost = StageCost(study_) + 3 * Inner(P_, W) * risk;
  Loop loop = Close(Regulate(family_.At(belief.mean).Joined(), cost, P_).value().K);
  bool supported = loop.stable && (study_.system.has_model || sums.steps >= 2.0 * risk.rows());
  if (supported) {
    const double share = Inner(Lift(loop.K).transpose() * risk * Lift(loop.K), loop.Sigma);
    supported = share < 0.1 && share * Inner(loop.P, loop.Sigma) / Inner(loop.P, W) <= 1.0 / 36;
  }
  Matrix K = loop.K;
  if (!supported) {
    const Loop first = Close(first_gain_);
    if (first.stable || observed_cost_ <= 10 * promised_cost_) K = first_gain_;
    if (first.stable) loop = first;
  }
  if (loop.stable) P_ = loop.P;
  return {K, Noise(loop, risk, !supported, t, N)};
}

Matrix OptimisticGain(const Study& study, const Matrix& Theta, const Matrix& V,
                      const Matrix& last) {
  const std::string& kind = study.policies[0].kind;
  if (kind == "irlqr") return IrlqrGain(study, Theta, V).value_or(last);
  return kind == "laglq" ? LaglqGain(study, Theta, V) : OfuGain(study, Theta, V);
}

}  // namespace regretta::restated
