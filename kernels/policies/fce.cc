// Fiber-aware certainty equivalence: lines 7 to 9 of the paper's Algorithm 1. Remark 3 is the same
// with an infinite c_ρ.
#include "kernels/policies/shared_keys.h"

#include "kernels/policies/least_squares-inl.h"

HWY_BEFORE_NAMESPACE();
namespace regretta::kernels::REGRETTA_SIMD {
namespace {

constexpr std::array kFceKeys{kFixedRadius, kCRho, kMatrixRadius};

class Fce final : public Learner {
 public:
  static constexpr LearnerKind kKind{
      .name = "fce",
      .summary = "The paper's Algorithm 1, which estimates only the visible part of θ.",
      .options = kFceKeys,
      .needs = LearnerKind::Needs::kModel,
      .needs_timetable = true,
      .estimates = LearnerKind::Estimates::kVisiblePart,
      .theory = LearnerKind::Theory::kAlgorithm1,
  };

  explicit Fce(const PolicyContext& context) : Learner(context) {}

  Action Start(Action usual) override { return WithoutFirstTransition(std::move(usual)); }

  // Closed loops are measured from F0, the centre of their ball, so that nothing large cancels.
  Action Update(const EpochData& data) override {
    const Matrix K = data.GainPlayed();
    const Matrix G_hat = ProjectToBall(Ols(data) - model_.F0, matrix_radius_).point;  // (51)
    const Matrix G0 = model_.B0 * (model_.K0 - K);                                    // A0 − B0 K
    const Matrix mu = LeftInverse(K, G_hat - G0);                                     // (15)
    const Lanes rho = Radius(c_rho_, data.steps());                                   // (14)
    return WithoutFirstTransition(
        CertaintyEquivalent(ProjectToBall(mu, rho), data.action()));  // (16)
  }

 private:
  // The regression (51) starts from the epoch's second state.
  static Action WithoutFirstTransition(Action action) {
    action.drops_first = true;
    return action;
  }

  // The closed loop that best explains the epoch's transitions.
  static Matrix Ols(const EpochData& data) {
    const auto [xx, next_x] = data.OfStates();
    return Matrix(SolveSemidefinite(xx, next_x.T()).T());
  }

  // L_K⁺ X, where L_K μ = Σ μ_i E_i [I; K0 − K].
  [[nodiscard]] Matrix LeftInverse(const Matrix& K, const Matrix& X) const {
    const Basis& basis = model_.basis;
    if (basis.row_space.rows > 0) {
      // The least squares of X on that one regressor, which keeps the Kronecker structure.
      const Matrix regressor = BelowIdentity(model_.K0 - K);
      return Solve(basis,
                   {.V = Outer(regressor), .Y = X * regressor.T(), .dimension = basis.visible});
    }
    const int n = K.cols;
    const Constant E = basis.directions.Reshaped(basis.visible * n, n + K.rows);
    const Matrix images = MulAdd(E.Cols(n, K.rows), model_.K0 - K, E.Cols(0, n));
    const View<Lanes> L_K = images.Reshaped(basis.visible, n * n).T();
    return SolveSemidefinite(Outer(L_K.T()), L_K.T() * X.Vec());
  }

  double c_rho_ = options_.Number(kCRho);
  double matrix_radius_ = options_.Number(kMatrixRadius);
};

}  // namespace

LearnerType FceType() { return TypeOf<Fce>(); }

}  // namespace regretta::kernels::REGRETTA_SIMD
HWY_AFTER_NAMESPACE();
