#include "kernels/policies/posterior-inl.h"

#include "kernels/policies/shared_keys.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {
namespace {

// Each whitened row of the plant is a small regression of its own.
class RowPosterior final : public Posterior {
 public:
  RowPosterior(const Model& model, const PolicySettings& settings)
      : Posterior(model, settings, model.states()) {}

  [[nodiscard]] Matrix Risk(const Matrix& P) const override {
    const Matrix weights = Congruence(prior_.mixing.T(), P);
    Matrix sum = Matrix::Zero(width_, width_);
    for (const Group& group : groups_) sum += Total(weights, group) * Outer(group.root.T());
    return Congruence(prior_.row_space.T(), sum);
  }

  // With the covariance C of a row of B, the modes' c are the eigenvalues of X = E'C E.
  [[nodiscard]] WorthOfNoise Worth(const Matrix& harm, const Matrix& E) const override {
    const Matrix weights = Congruence(prior_.mixing.T(), harm);
    const Matrix inputs = prior_.row_space.Cols(model_.states(), model_.inputs()) * E;
    WorthOfNoise worth{0, 0};
    for (const Group& group : groups_) {
      const Matrix X = Outer((group.root * inputs).T());
      const Lanes h = Total(weights, group);
      worth = {worth.rate + h * SquaredNorm(X), worth.bend + h * Dot(Outer(X), X)};
    }
    return worth;
  }

 private:
  static Lanes Total(const Matrix& weights, const Group& group) {
    Lanes total = 0;
    for (int a = group.first; a < group.first + group.count; ++a) total = total + weights(a, a);
    return total;
  }

  [[nodiscard]] bool RowsShareRegressors() const { return prior_.row_space.rows == width_; }
  [[nodiscard]] Constant Regressors(int a) const {
    return prior_.row_space.Rows(RowsShareRegressors() ? 0 : a * width_, width_);
  }

  void SolveAll(const Matrix& V, const Matrix& Y) override {
    Matrix Gamma;
    for (Group& group : groups_) {
      const Constant R = Regressors(group.first);
      if (Gamma.rows == 0 || !RowsShareRegressors()) Gamma = Congruence(R, V);
      Solve(group, Gamma, Y.Rows(group.first, group.count) * R.T());
    }
  }

  [[nodiscard]] Matrix InBasis(const Matrix& phi) const override {
    Matrix rows(phi.rows, prior_.row_space.cols);
    for (const Group& group : groups_) {
      rows.Place(group.first, 0, phi.Rows(group.first, group.count) * Regressors(group.first));
    }
    const Matrix change = prior_.mixing * rows;
    if (model_.basis.row_space.rows == 0) return prior_.to_basis * change.Vec();
    return Matrix((prior_.to_basis * change.T()).Vec());
  }
};

// All the coefficients are one regression.
class JointPosterior final : public Posterior {
 public:
  JointPosterior(const Model& model, const PolicySettings& settings)
      : Posterior(model, settings, 1) {}

  [[nodiscard]] Matrix Risk(const Matrix& P) const override {
    const Matrix errors = Errors(0, columns_);
    return SymmetricProduct(
        errors.Reshaped(width_ * n_, columns_).T(),
        EachTimes(Congruence(prior_.mixing.T(), P), errors).Reshaped(width_ * n_, columns_));
  }

  // Let Z hold the errors of B·E. Where the covariance is I, the noise has the information Z Z',
  // and the cost is tr(Z·harm·Z' (I + e·Z Z')⁻¹).
  [[nodiscard]] WorthOfNoise Worth(const Matrix& harm, const Matrix& E) const override {
    const int m = model_.inputs();
    const Matrix scaled = Errors(n_, m).Reshaped(width_ * n_, m) * E;
    const View<Lanes> Z = scaled.Reshaped(width_, n_ * m);
    const Matrix ZZtZ = Z.rows < Z.cols ? Outer(Z) * Z : Z * Outer(Z.T());
    const Matrix harmed = EachTimes(Congruence(prior_.mixing.T(), harm), ZZtZ);
    return {Dot(harmed, Z), Dot(harmed, ZZtZ)};
  }

 private:
  // Some columns of the whitened Δ are the sum of these rows, each times a standard normal.
  [[nodiscard]] Matrix Errors(int first, int count) const {
    const Matrix part(prior_.directions.Reshaped(width_ * n_, columns_).Cols(first, count));
    return LowerProduct(groups_.front().root, part.Reshaped(width_, n_ * count));
  }

  // X times each row, read as a matrix with a row for each state.
  [[nodiscard]] Matrix EachTimes(const Matrix& X, const Matrix& rows) const {
    Matrix products(rows.rows, rows.cols);
    for (int i = 0; i < rows.rows; ++i) {
      products.Place(i, 0, (X * rows.Rows(i, 1).Reshaped(n_, rows.cols / n_)).Vec().T());
    }
    return products;
  }

  void SolveAll(const Matrix& V, const Matrix& Y) override {
    const Constant E = prior_.directions;
    Solve(groups_.front(), NormalMatrix(E, V, nullptr), (E * Y.Vec()).Reshaped(1, width_));
  }

  [[nodiscard]] Matrix InBasis(const Matrix& phi) const override {
    return prior_.to_basis * phi.Vec();
  }

  int n_ = model_.states();
  int columns_ = n_ + model_.inputs();
};

}  // namespace

std::unique_ptr<Posterior> Posterior::Of(const Model& model, const PolicySettings& settings) {
  if (settings.prior.row_space.rows > 0) return std::make_unique<RowPosterior>(model, settings);
  if (settings.prior.directions.rows > 0) return std::make_unique<JointPosterior>(model, settings);
  return nullptr;
}

Posterior::Posterior(const Model& model, const PolicySettings& settings, int regressions)
    : model_(model),
      prior_(settings.prior),
      width_(prior_.variances.cols / regressions),
      first_scale_(prior_.scale),
      scales_(1, prior_.variances.rows),
      phi_(regressions, width_) {
  for (Lanes& scale : scales_) scale = first_scale_;
  const auto repeats_the_last = [&](int a) {
    bool same = a > 0 && prior_.row_space.rows == width_;
    for (int k = 0; same && k < scales_.cols * width_; ++k) {
      const int i = a * width_ + k % width_;
      same = prior_.variances(k / width_, i) == prior_.variances(k / width_, i - width_);
    }
    return same;
  };
  for (int a = 0; a < regressions; ++a) {
    if (!repeats_the_last(a)) groups_.push_back({a});
    ++groups_.back().count;
  }
}

void Posterior::Condition(const Regression& data) {
  if (prior_.fitted && variances_.rows > 0) FitScales();
  variances_ = Matrix((scales_ * prior_.variances).Reshaped(phi_.rows, width_));
  SolveAll(data.V(), prior_.unmixing * data.Y());
}

void Posterior::Solve(Group& group, Matrix Gamma, const View<Lanes>& b) {
  // The sums are good to about 1e-15, so a smaller share of the diagonal would be lost in them.
  constexpr double kAboveRoundOff = 1 + 1e-13;
  constexpr double kKnown = 1e-120;  // stands for a variance of 0
  for (int i = 0; i < width_; ++i) {
    Gamma(i, i) = kAboveRoundOff * Gamma(i, i) + 1 / Max(variances_(group.first, i), kKnown);
  }
  const Cholesky precision(Gamma);
  phi_.Place(group.first, 0, precision.Solve(b.T()).T());
  group.root = precision.InverseRoot();
}

// One step of MacKay's iteration for the scales of greatest marginal likelihood. Part c holds the
// share s_i of the variance v_i, and the data have determined γ_i = 1 − C_ii/v_i of φ_i. Then
//
//   h_c ← (h_c · Σ s_i φ_i²/v_i + h₀) / (Σ s_i γ_i + 1).
//
// The first scale h₀ counts as one more coefficient. So no scale falls to 0, and an error that
// feedback hides entirely is still explored in the end.
void Posterior::FitScales() {
  Matrix sizes(phi_.rows, width_);       // φ_i²/v_i²
  Matrix determined(phi_.rows, width_);  // γ_i/v_i
  for (const Group& group : groups_) {
    const Matrix C = SquaredColumnNorms(group.root);
    for (int a = group.first; a < group.first + group.count; ++a) {
      for (int i = 0; i < width_; ++i) {
        const Lanes precision = Select(0 < variances_(a, i), 1 / variances_(a, i), 0);
        const Lanes pull = precision * phi_(a, i);
        sizes(a, i) = pull * pull;
        determined(a, i) = precision * Max(1 - precision * C(0, i), 0);
      }
    }
  }
  const Matrix size = prior_.variances * sizes.Vec();
  const Matrix count = prior_.variances * determined.Vec();
  for (int c = 0; c < scales_.cols; ++c) {
    const Lanes h = scales_(0, c);
    scales_(0, c) = (h * h * size(c, 0) + first_scale_) / (h * count(c, 0) + 1);
  }
}

Matrix Posterior::Theta(const Matrix* xi) const {
  if (xi == nullptr) return InBasis(phi_);
  const View<Lanes> normals = xi->Reshaped(phi_.rows, width_);
  Matrix errors(phi_.rows, width_);
  for (const Group& group : groups_) {
    errors.Place(group.first, 0, normals.Rows(group.first, group.count) * group.root);
  }
  return InBasis(phi_ + errors);
}

Estimator::Estimator(const Model& model, const PolicySettings& settings)
    : basis_(model.basis),
      posterior_(Posterior::Of(model, settings)),
      ridge_(settings.options->Find(kRidge).value_or(0)) {
  if (!posterior_ && settings.kind->weighs_by_noise)
    weight_.emplace(basis_, Matrix(model.W_inverse));
}

Matrix Estimator::Theta(const Regression& data, const Matrix* xi) {
  if (posterior_) {
    posterior_->Condition(data);
    return posterior_->Theta(xi);
  }
  Matrix draw = xi != nullptr ? *xi : Matrix();
  // The posterior never narrows along a redundant direction, so a draw there would make the
  // projection bias the other directions for ever.
  if (xi != nullptr) draw.Place(basis_.visible, 0, Matrix::Zero(basis_.redundant, 1));
  return Solve(basis_, {data.V(), data.Y(), basis_.dimension, weight_ ? &*weight_ : nullptr, ridge_,
                        xi != nullptr ? &draw : nullptr});
}

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
