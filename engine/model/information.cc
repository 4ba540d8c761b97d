#include "engine/model/information.h"

#include "engine/model/decompositions.h"
#include "engine/model/local_model.h"

namespace regretta {

std::optional<double> NoiseInformation(kernels::Law law, double degrees) {
  switch (law) {
    case kernels::Law::kGaussian:
      return 1;
    case kernels::Law::kLaplace:
      return 2;
    case kernels::Law::kStudentT:
      // (ν + 1)/(ν + 3) at unit scale, where the variance is ν/(ν − 2).
      return (1 - 2 / (degrees + 3)) / (1 - 2 / degrees);
    case kernels::Law::kUniform:
    case kernels::Law::kRademacher:
    case kernels::Law::kRecorded:
      break;
  }
  return std::nullopt;
}

Matrix FisherInformation(const Family& family, const Lqr& lqr, const Matrix& W, double j) {
  const Subspace axes(Matrix::Identity(family.dimension(), family.dimension()));
  return j * Gram(LocalModel(family, lqr, W, axes).Scores());
}

// On an invisible direction, S·DK = B[v]'PF (37).
double HiddenLoss(const Family& family, const Lqr& lqr, const Matrix& W, const Structure& structure,
                  const Vector& shape) {
  if (structure.controller_identifiable) return 0;
  const LocalModel model(family, lqr, W, structure.hidden_space);
  const Matrix to_input = ForgivingCholesky(lqr.S).transpose() * shape.asDiagonal();
  const Matrix scores = VecColumns(
      model.weighted_changes(), [&](const Plant& change) -> Matrix { return change.B * to_input; });

  Matrix harm = model.loop().lqr().P * model.loop().lqr().F * model.state_root();
  if (structure.hidden_space.form()) {
    harm = Matrix::Constant(1, 1, (model.noise_root().transpose() * harm).norm());
  }
  const Matrix D = VecColumns(
      model.changes(), [&](const Plant& change) -> Matrix { return change.B.transpose() * harm; });
  return (D * Orthonormalize(scores).T).squaredNorm();
}

}  // namespace regretta
