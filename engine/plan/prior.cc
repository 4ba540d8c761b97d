#include "engine/plan/prior.h"

#include <cmath>
#include <vector>

#include "engine/model/decompositions.h"
#include "engine/model/lyapunov.h"
#include "engine/plan/views.h"

namespace regretta {
namespace {

// Without a model, the prior tells as much as this many steps. The programs of Dean et al. take it.
constexpr double kStepsWithoutModel = 1e-5;

// The usual variance s_j² of each entry of z = (x, u). With a model it is the stationary one, under
// input noise that costs J/10. Without, it is that of one disturbance. Where that leaves an entry
// at rest, it is the variance at which the entry would cost J.
Vector UsualVariances(const Study& study, const Nominal& nominal) {
  const Family& family = study.system.family;
  const Matrix& W = study.noise.W;
  const Lqr& lqr = nominal.lqr;
  const Matrix& K = study.system.has_model ? lqr.K : nominal.first_gain;
  const Matrix P = study.system.has_model ? lqr.P : family.Q + K.transpose() * family.R * K;
  const double cost = P.cwiseProduct(W).sum();
  const double J = cost > 0 ? cost : 1;
  const Vector noise = 0.1 * J / family.inputs() * lqr.S.diagonal().cwiseInverse();
  const Matrix& B = family.nominal.B;
  const Matrix driven = W + Symmetrized(B * noise.asDiagonal() * B.transpose());
  const Matrix Sigma = SolveLyapunov(lqr.F, driven).value_or(driven);

  const int n = family.states();
  Vector variances(n + family.inputs());
  for (int i = 0; i < n; ++i) {
    const double at_rest = P(i, i) > 0 ? J / P(i, i) : 1;
    variances[i] = Sigma(i, i) > 0 ? Sigma(i, i) : at_rest;
  }
  variances.tail(family.inputs()) = noise + (K * Sigma * K.transpose()).diagonal();
  return variances;
}

// W, raised so that no combination of the states seems to be measured without any error.
Matrix DefiniteNoise(Matrix W, const Vector& usual) {
  constexpr double kShare = 1e-6;
  for (Eigen::Index i = 0; i < W.rows(); ++i)
    W(i, i) += kShare * (W(i, i) > 0 ? W(i, i) : usual[i]);
  return W;
}

// The error in each state's next value that is worth looking for: a tenth of that state's size. An
// error that feedback hides costs in proportion to G = PFΣF'P, which is huge for a slow state.
// There the search would cost more than the model's real errors do, so the size shrinks. The power
// 1/2 would make every row cost the same; trials on physical models favour a little more.
Vector AffordableErrors(const Lqr& lqr, const Matrix& W, const Vector& usual) {
  const Matrix FtP = lqr.F.transpose() * lqr.P;
  const Vector G = (FtP.transpose() * SolveLyapunov(lqr.F, W).value_or(W) * FtP).diagonal();
  const double J = lqr.P.cwiseProduct(W).sum();
  Vector errors(W.rows());
  for (Eigen::Index i = 0; i < W.rows(); ++i) {
    const double harm = static_cast<double>(W.rows()) * G[i] * usual[i] / (J * J);
    errors[i] = 0.1 * std::sqrt(usual[i]) / std::pow(std::max(1.0, harm), 0.625);
  }
  return errors;
}

// The default deviations of the entries of [A B], in parts whose variances add up.
std::vector<Matrix> DefaultParts(const Study& study, const Lqr& lqr, const Vector& usual) {
  const Matrix& W = study.noise.W;
  const Vector per_regressor = usual.cwiseSqrt().cwiseInverse();
  const Vector noise = DefiniteNoise(W, usual).diagonal().cwiseSqrt();
  const Matrix against_noise = noise * per_regressor.transpose();
  if (!study.system.has_model) return {against_noise / std::sqrt(kStepsWithoutModel)};
  // A physical model is good to a fifth or so. The second part lets the data overrule its zeros,
  // and is never so far below the noise that they would take long to show it.
  const Matrix affordable = AffordableErrors(lqr, W, usual) * per_regressor.transpose();
  return {0.2 * EntrySizes(study.system.family.nominal).Joined(),
          affordable.cwiseMax(0.002 * against_noise)};
}

// The θ_i at which a parameter's change E best matches the deviations D of the entries that it
// moves. Both are measured in the usual sizes of z. For a single entry, that is D's own.
double MatchingDeviation(const Matrix& E, const Matrix& D, const Vector& usual) {
  const Matrix weights = usual.head(E.rows()).cwiseInverse() * usual.transpose();
  const double size = E.cwiseAbs2().cwiseProduct(weights).sum();
  return size > 0 ? E.cwiseAbs().cwiseProduct(D).cwiseProduct(weights).sum() / size : 0;
}

// A row for each part, and a column for each parameter.
Matrix DefaultVariances(const Study& study, const Lqr& lqr, const Vector& usual) {
  const Family& family = study.system.family;
  const std::vector<Matrix> parts = DefaultParts(study, lqr, usual);
  Matrix deviations(parts.size(), family.dimension());
  for (Eigen::Index c = 0; const Matrix& D : parts) {
    if (family.unknown != Unknown::kListed) {
      deviations.row(c) = family.UnknownEntries(Plant::Split(D, family.states()));
    }
    for (Eigen::Index i = 0; i < std::ssize(family.parameters); ++i) {
      deviations(c, i) = MatchingDeviation(family.parameters[i].Joined(), D, usual);
    }
    ++c;
  }
  // A weak parameter would otherwise be free to turn the small entries that it moves upside down.
  Matrix total = Matrix::Zero(parts[0].rows(), parts[0].cols());
  for (const Matrix& D : parts) total += D.cwiseAbs2();
  for (Eigen::Index i = 0; i < std::ssize(family.parameters); ++i) {
    const double most = family.parameters[i].Joined().cwiseAbs2().cwiseQuotient(total).maxCoeff();
    deviations.col(i) /= std::max(1.0, std::sqrt(most) * deviations.col(i).norm());
  }
  return deviations.cwiseAbs2();
}

Vector TotalDeviations(const Matrix& variances) { return variances.colwise().sum().cwiseSqrt(); }

// The X for which tr(X'Δ) is the inner product of [A B] with a change, if Δ is AboutGain(change).
Matrix ReaderOf(const Plant& direction, const Matrix& K0) {
  return SideBySide(direction.A, direction.B + direction.A * K0.transpose());
}

void SetNoiseRoot(const Matrix& root, Prior& prior) {
  prior.mixing = prior.numbers.Keep(root);
  prior.unmixing = prior.numbers.Keep(InvertLower(root));
}

// From a change of the plant on (x, u + K0 x) to its coordinates in a Kronecker basis.
Matrix RowsToBasis(const Nominal& nominal) {
  const Subspace& space = nominal.basis.space;
  const Matrix& K0 = nominal.lqr.K;
  return ReaderOf(Plant::Split(space.factor().transpose() * space.form()->selection, K0.cols()),
                  K0);
}

// Whether the parameters each move an entry of [A B] of their own, and are so many that the rows of
// the plant are quicker to solve one by one than all together.
bool AreManySeparateEntries(const Family& family) {
  const auto moved = [](const Plant& change) -> Matrix {
    return change.Joined().cwiseSign().cwiseAbs();
  };
  if (std::ssize(family.parameters) <= 2 * (family.states() + family.inputs())) return false;
  Matrix uses = 0 * family.nominal.Joined();
  for (const Plant& parameter : family.parameters) {
    if (moved(parameter).sum() != 1) return false;
    uses += moved(parameter);
  }
  return uses.maxCoeff() == 1;
}

// For such parameters, the prior on all the entries that leaves the others known. It takes the
// noises to be independent.
Prior OnSeparateEntries(const Family& family, const Nominal& nominal, const Matrix& W,
                        const Matrix& variances) {
  const int n = family.states();
  const Matrix identity = Matrix::Identity(n + family.inputs(), n + family.inputs());
  const Matrix& K0 = nominal.lqr.K;
  const Vector precisions = W.diagonal().cwiseInverse();
  Matrix squares(n * identity.rows(), family.dimension());  // in units of the noise
  Matrix readers(squares.rows(), squares.cols());           // each reads its θ_i off a change
  for (int i = 0; i < family.dimension(); ++i) {
    const Plant& E = family.parameters[i];
    squares.col(i) = RowByRow(precisions.asDiagonal() * E.Joined().cwiseAbs2());
    readers.col(i) = RowByRow(ReaderOf(E, K0)) / E.Joined().squaredNorm();
  }
  Prior prior;
  SetNoiseRoot(W.diagonal().cwiseSqrt().asDiagonal(), prior);
  prior.row_space = prior.numbers.Keep(AboutGain(Plant::Split(identity, n), K0));
  prior.variances = prior.numbers.Keep(variances * squares.transpose());
  prior.to_basis = prior.numbers.Keep((readers * nominal.basis.space.factor()).transpose());
  return prior;
}

// A factor G of the covariance of the visible part, θ = Gφ for standard normal φ. The columns of M
// span the visible space, and `sizes` are deviations of the right order that are never 0.
Matrix VisibleFactor(const Matrix& M, const Vector& deviations, const Vector& sizes) {
  const Vector uncertain = deviations.cwiseSign();
  const Vector scales = (deviations.array() > 0).select(deviations, sizes);
  const Matrix axes = OrthonormalBasis(scales.asDiagonal() * M);
  if (uncertain.minCoeff() > 0) return deviations.asDiagonal() * axes;
  const Matrix G = deviations.asDiagonal() * Range(uncertain.asDiagonal() * axes, kRankTolerance);
  return SideBySide(G, Matrix::Zero(M.rows(), M.cols() - G.cols()));
}

// A column of I for each parameter that is uncertain, and at least one, as the kernel takes no
// empty matrix.
Matrix UncertainAxes(const Vector& deviations) {
  std::vector<Eigen::Index> kept;
  for (Eigen::Index i = 0; i < deviations.size(); ++i) {
    if (deviations[i] > 0) kept.push_back(i);
  }
  if (kept.empty()) kept.push_back(0);
  return VecColumns(kept, [&](Eigen::Index i) { return Vector::Unit(deviations.size(), i); });
}

// The variances of θ, and the forms that the kernel takes them in.
class PriorBuilder {
 public:
  PriorBuilder(const Study& study, const Nominal& nominal) : study_(study), nominal_(nominal) {}

  [[nodiscard]] Vector Deviations() const { return TotalDeviations(variances_); }

  [[nodiscard]] Prior Build(bool visible_part) const {
    Prior prior = InBestForm(visible_part);
    prior.fitted = study_.system.has_model && !stated_;
    prior.gram = EquivalentGram();
    return prior;
  }

 private:
  // Independent noises make the rows separate regressions, and so does a prior that is flat.
  // Otherwise they are solved together for as long as that is affordable.
  [[nodiscard]] Prior InBestForm(bool visible_part) const {
    constexpr int kMostJointEntries = 128;
    const bool splits =
        W_.isDiagonal(0) || flat_ || (Deviations().array() > 0).count() > kMostJointEntries;
    if (splits && form_) return ByRows(visible_part);
    if (splits && !flat_ && !visible_part && AreManySeparateEntries(family_)) {
      return OnSeparateEntries(family_, nominal_, W_, variances_);
    }
    return Joint(visible_part);
  }

  [[nodiscard]] Vector Sizes() const {
    const Vector sizes = TotalDeviations(defaults_);
    return (sizes.array() > 0).select(sizes, 1);
  }

  [[nodiscard]] Prior ByRows(bool visible_part) const {
    const Eigen::MatrixXi& index = form_->parameters;
    const Eigen::Index width = index.cols();
    Prior prior;
    SetNoiseRoot(flat_ ? ForgivingCholesky(W_) : Matrix(W_.diagonal().cwiseSqrt().asDiagonal()),
                 prior);
    prior.to_basis = prior.numbers.Keep(RowsToBasis(nominal_));
    const Matrix R = AboutGain(Plant::Split(form_->selection, W_.rows()), nominal_.lqr.K);
    Matrix variances(variances_.rows(), index.size());
    for (Eigen::Index a = 0; a < index.rows(); ++a) {
      // A flat prior has the same variances in every row, which then share their factorization.
      const Eigen::Index like = flat_ ? 0 : a;
      for (Eigen::Index j = 0; j < width; ++j) {
        variances.col(a * width + j) = variances_.col(index(like, j)) / W_(like, like);
      }
    }
    if (!visible_part) {
      prior.row_space = prior.numbers.Keep(R);
      prior.variances = prior.numbers.Keep(variances);
      return prior;
    }

    const Matrix& M = nominal_.structure.visible_space.factor();
    const Vector deviations = TotalDeviations(variances);
    const Matrix sizes = form_->EntriesOf(Sizes());
    Matrix rows(index.rows() * M.cols(), R.cols());
    for (Eigen::Index a = 0; a < index.rows(); ++a) {
      const Matrix G = VisibleFactor(M, deviations.segment(a * width, width),
                                     sizes.row(a) / std::sqrt(W_(a, a)));
      rows.middleRows(a * M.cols(), M.cols()) = G.transpose() * R;
    }
    prior.row_space = prior.numbers.Keep(rows);
    prior.variances = prior.numbers.Keep(Matrix::Ones(1, rows.rows()));
    return prior;
  }

  [[nodiscard]] Prior Joint(bool visible_part) const {
    Prior prior;
    SetNoiseRoot(ForgivingCholesky(W_), prior);
    const Vector deviations = Deviations();
    const Matrix G =
        visible_part ? VisibleFactor(nominal_.structure.visible_space.Basis(), deviations, Sizes())
                     : UncertainAxes(deviations);  // θ = Gφ
    const Matrix unmixing = CopyOf(prior.unmixing);
    Matrix directions(W_.rows() * usual_.size(), G.cols());
    Matrix to_basis(G.rows(), G.cols());
    for (Eigen::Index i = 0; i < G.cols(); ++i) {
      directions.col(i) = RowByRow(unmixing * AboutGain(family_.Change(G.col(i)), nominal_.lqr.K));
      to_basis.col(i) = nominal_.basis.space.CoordinatesOf(G.col(i));
    }
    prior.variances = prior.numbers.Keep(visible_part ? Matrix::Ones(1, G.cols()) : variances_ * G);
    prior.directions = prior.numbers.Keep(directions.transpose());
    prior.to_basis = prior.numbers.Keep(to_basis);
    return prior;
  }

  // Data with Σ z_j² = V leave entry (a, j) the variance W_aa/V. The rows are averaged. No column
  // counts as more than a hundred steps, so that the trigger soon puts a confident prior to the
  // test.
  [[nodiscard]] Vector EquivalentGram() const {
    constexpr double kMostSteps = 100;
    const Vector theta = variances_.colwise().sum();
    Matrix entries = Matrix::Zero(W_.rows(), usual_.size());
    if (family_.unknown != Unknown::kListed) entries = family_.Change(theta).Joined();
    for (Eigen::Index i = 0; i < std::ssize(family_.parameters); ++i) {
      entries += theta[i] * family_.parameters[i].Joined().cwiseAbs2();
    }
    const Vector mean = (W_.diagonal().cwiseInverse().asDiagonal() * entries).colwise().mean();
    return mean.cwiseInverse().cwiseMin(kMostSteps * usual_);
  }

  const Study& study_;
  const Nominal& nominal_;
  const Family& family_ = study_.system.family;
  const std::optional<KroneckerForm>& form_ = nominal_.basis.space.form();
  bool stated_ = study_.system.deviations.size() > 0;
  bool flat_ = !stated_ && !study_.system.has_model;
  Vector usual_ = UsualVariances(study_, nominal_);
  Matrix W_ = DefiniteNoise(study_.noise.W, usual_);
  Matrix defaults_ = DefaultVariances(study_, nominal_.lqr, usual_);
  Matrix variances_ = stated_ ? study_.system.deviations.cwiseAbs2().transpose() : defaults_;
};

}  // namespace

bool HasBallForPrior(const Study& study) {
  return study.system.has_model && !study.truth.plant && study.system.deviations.size() == 0;
}

Vector StudyDeviations(const Study& study, const Nominal& nominal) {
  const System& system = study.system;
  if (system.deviations.size() > 0) return system.deviations;
  if (!system.has_model) return Vector::Constant(system.family.dimension(), kernels::kUnlimited);
  return PriorBuilder(study, nominal).Deviations();
}

Prior StudyPrior(const Study& study, const Nominal& nominal, bool visible_part) {
  return PriorBuilder(study, nominal).Build(visible_part);
}

Prior IsotropicPrior(const Study& study, const Nominal& nominal) {
  const ParameterBasis& basis = nominal.basis;
  const Matrix W = DefiniteNoise(study.noise.W, UsualVariances(study, nominal));
  const Eigen::Index n = W.rows();
  const Family& family = study.system.family;
  const bool separate = !basis.space.form() && W.isDiagonal(0) && AreManySeparateEntries(family);
  Prior prior =
      separate ? OnSeparateEntries(family, nominal, W, Matrix::Ones(1, basis.dimension)) : Prior();
  prior.fitted = study.system.has_model;
  if (separate) return prior;
  if (basis.space.form()) {
    // Along the eigenvectors of W, both the noise and this prior are independent between the rows.
    const auto [values, vectors] = DecomposeSymmetric(W);
    const Vector roots = values.cwiseMax(W.diagonal().minCoeff() * 1e-6).cwiseSqrt();
    const Vector inverse_roots = roots.cwiseInverse();
    Matrix variances(basis.row_space.rows, n);
    for (Eigen::Index a = 0; a < n; ++a) variances.col(a).setConstant(1 / (roots[a] * roots[a]));
    prior.mixing = prior.numbers.Keep(vectors * roots.asDiagonal());
    prior.unmixing = prior.numbers.Keep(inverse_roots.asDiagonal() * vectors.transpose());
    prior.row_space = prior.numbers.Keep(CopyOf(basis.row_space));
    prior.to_basis = prior.numbers.Keep(RowsToBasis(nominal));
    prior.variances = prior.numbers.Keep(Reshaped(variances, 1, variances.size()));
    return prior;
  }
  SetNoiseRoot(ForgivingCholesky(W), prior);
  Matrix directions(basis.directions.cols, basis.dimension);
  for (int i = 0; i < basis.dimension; ++i) {
    const kernels::Constant E = basis.directions.Rows(i, 1).Reshaped(n, directions.rows() / n);
    directions.col(i) = RowByRow(Product(prior.unmixing, E));
  }
  prior.directions = prior.numbers.Keep(directions.transpose());
  prior.to_basis = prior.numbers.Keep(Matrix::Identity(basis.dimension, basis.dimension));
  prior.variances = prior.numbers.Keep(Matrix::Ones(1, basis.dimension));
  return prior;
}

Vector EvenShape(const Matrix& S) { return (S.diagonal().mean() / S.diagonal().array()).sqrt(); }

}  // namespace regretta
