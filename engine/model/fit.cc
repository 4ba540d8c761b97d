#include "engine/model/fit.h"

#include "engine/model/decompositions.h"

namespace regretta {
namespace {

constexpr double kFitRoundOff = 1e-12;

// The fit is linear in the change, so one decomposition serves any number of them. The rank is
// decided on changes of unit norm, so that it is free of the parameters' units.
class ListedFit {
 public:
  explicit ListedFit(const Family& family) : scales_(family.dimension()) {
    Matrix columns(family.nominal.Joined().size(), family.dimension());
    for (int i = 0; i < family.dimension(); ++i) {
      const Vector column = Vec(family.parameters[i].Joined());
      scales_[i] = column.isZero(0) ? 1 : 1 / column.blueNorm();
      columns.col(i) = scales_[i] * column;
    }
    const Svd svd = RightSvd(columns);
    const Eigen::Index rank = svd.Rank(kFitRoundOff);
    V_ = svd.V.leftCols(rank);
    range_ = Orthonormalize(columns * V_);
    const Matrix null = svd.V.rightCols(family.dimension() - rank).unaryExpr([](double entry) {
      return std::abs(entry) > kFitRoundOff ? entry : 0;
    });
    redundant_ = OrthonormalBasis(scales_.asDiagonal() * null);
  }

  [[nodiscard]] Vector Of(const Matrix& change) const {
    const Vector weights = range_.T * (range_.Q.transpose() * Vec(change));
    const Vector theta = scales_.cwiseProduct(V_ * weights);
    return theta - redundant_ * (redundant_.transpose() * theta);
  }

 private:
  Vector scales_;
  Matrix V_;
  Orthonormalized range_;
  Matrix redundant_;
};

}  // namespace

std::vector<PlantFit> FitPlants(const Family& family, std::span<const Plant> plants) {
  const std::optional<KroneckerForm> form = KroneckerFormOf(family);
  std::optional<ListedFit> listed;
  if (!form) listed.emplace(family);
  std::vector<PlantFit> fits;
  for (const Plant& plant : plants) {
    const Matrix change = plant.Joined() - family.nominal.Joined();
    const Vector theta =
        form ? form->ThetaOf(change * form->selection.transpose()) : listed->Of(change);
    const double distance = (change - family.Change(theta).Joined()).blueNorm();
    const double size = plant.Joined().blueNorm() + change.blueNorm();
    fits.push_back({theta, distance > kFitRoundOff * size ? distance : 0});
  }
  return fits;
}

PlantFit FitPlant(const Family& family, const Plant& plant) {
  return FitPlants(family, {&plant, 1}).front();
}

}  // namespace regretta
