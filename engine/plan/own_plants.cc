#include "engine/plan/own_plants.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/model/decompositions.h"
#include "engine/model/fit.h"
#include "engine/model/stacks.h"
#include "engine/plan/for_each.h"
#include "kernels/kernel.h"

namespace regretta {
namespace {

using kernels::kLanes;

Plant StackedPlant(const Study& study, std::int64_t i) {
  const Truth& truth = study.truth;
  if (!truth.theta_stack.empty()) return study.system.family.At(truth.theta_stack[i].transpose());
  return {truth.A_stack.empty() ? truth.plant->A : Matrix(truth.A_stack[i]),
          truth.B_stack.empty() ? truth.plant->B : Matrix(truth.B_stack[i])};
}

// One pack's plants in the frame of the study's truth.
class PackOfPlants {
 public:
  PackOfPlants(const Plan& plan, std::int64_t first, int count)
      : plan_(plan), first_(first), count_(count) {
    if (plan.study.truth.drawn) {
      Draw();
    } else {
      TakeFromStack();
    }
  }

  void WriteTo(OwnPlants& plants, int place) const {
    const Matrix start = Gram(CopyOf(shared_.x0.T()));
    const std::vector<bool> stabilized = StabilizedByFirstGain();
    for (int k = 0; k < count_; ++k) {
      const Matrix P = Nth(P_, k, n_);
      truth_.frame.Write(framed_[k], P, Nth(K_, k, m_),
                         plan_.nominal.basis.space.CoordinatesOf(thetas_.col(k)),
                         &plants.rows(place + k, 0));
      plants.start_values.push_back(P.cwiseProduct(start).sum());
      plants.redraws.push_back(redraws_[k]);
      plants.unstabilized.push_back(!stabilized[k]);
    }
    kernels::SolveOffsets({.count = count_,
                           .states = n_,
                           .inputs = m_,
                           .A = StackOf(A_),
                           .B = StackOf(B_),
                           .Q = {shared_.Q.data},
                           .R = {shared_.R.data},
                           .W = {shared_.W.data},
                           .x0 = {shared_.x0.data},
                           .P = StackOf(P_),
                           .K = StackOf(K_),
                           .horizons = truth_.horizons,
                           .offsets = &plants.horizon_offsets(place, 0)});
  }

 private:
  static kernels::MatrixStack StackOf(const Matrix& X) { return {X.data(), X.rows()}; }
  [[nodiscard]] Matrix Nth(const Matrix& X, int k, int rows) const {
    return CopyOf(kernels::Constant::RowMajor(&X(0, k), rows, n_));
  }

  // Only the difference from the frame's own plant is moved, so that little can cancel.
  void Set(int k, const Plant& change) {
    const Coordinates& frame = truth_.frame.coordinates();
    framed_[k] = {frame.to * change.A * frame.from, frame.to * change.B};
    framed_[k].A += truth_.framed.A;
    framed_[k].B += truth_.framed.B;
    Slot{&A_(0, k), n_, n_}.Set(framed_[k].A);
    Slot{&B_(0, k), n_, m_}.Set(framed_[k].B);
  }

  void Solve() {
    SolveLqrStack({.count = count_,
                   .states = n_,
                   .inputs = m_,
                   .A = StackOf(A_),
                   .B = StackOf(B_),
                   .Q = {shared_.Q.data},
                   .R = {shared_.R.data},
                   .K = K_.data(),
                   .P = P_.data()});
  }

  [[nodiscard]] bool HasGain(int k) const { return !std::isnan(K_(0, k)); }

  void TakeFromStack() {
    const Study& study = plan_.study;
    for (int k = 0; k < count_; ++k) {
      const std::int64_t i = std::min(first_ + k, study.truth.stacked() - 1);
      const Plant plant = StackedPlant(study, i);
      Set(k, {plant.A - truth_.plant.A, plant.B - truth_.plant.B});
      thetas_.col(k) = plan_.stacked_parameters.col(i);
    }
    Solve();
    for (int k = 0; k < count_; ++k) {
      if (HasGain(k)) continue;
      const std::string name = fmt::format("Plant {} of the stack", first_ + k);
      RegulatorOf(study, StackedPlant(study, first_ + k), "truth", name);
      Refuse(study, "truth",
             name +
                 " is so unlike the others that it cannot be simulated in the same "
                 "coordinates. Run it as a study of its own.");
    }
  }

  void Draw() {
    constexpr int kMostAttempts = 200;
    const System& system = plan_.study.system;
    std::vector<kernels::PerLane<float>> z(thetas_.rows());
    for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
      kernels::AvailableKernels().front().draw(
          {}, {plan_.study.sampling.seed, first_, kernels::Purpose::kPlant, attempt}, z);
      for (int k = 0; k < count_; ++k) {
        if (attempt > 0 && HasGain(k)) continue;
        for (Eigen::Index i = 0; i < thetas_.rows(); ++i)
          thetas_(i, k) = system.deviations(i) * z[i][k];
        Set(k, system.family.Change(thetas_.col(k)));
        redraws_[k] = attempt;
      }
      Solve();
      if (!K_.hasNaN()) return;
    }
    Refuse(plan_.study, "truth.draw",
           fmt::format("truth.draw gave {} plants in a row that have no optimal gain. "
                       "State a smaller uncertainty.",
                       kMostAttempts));
  }

  // A loop is stable if its Lyapunov equation has a solution.
  [[nodiscard]] std::vector<bool> StabilizedByFirstGain() const {
    const Matrix gain = truth_.frame.coordinates().Gain(plan_.nominal.first_gain);
    Matrix loops(n_ * n_, count_);
    Matrix solutions(n_ * n_, count_);
    std::vector<kernels::LyapunovProblem> problems(count_);
    for (int k = 0; k < count_; ++k) {
      Slot{&loops(0, k), n_, n_}.Set(framed_[k].ClosedLoop(gain));
      problems[k] = {&loops(0, k), shared_.W.data, &solutions(0, k)};
    }
    kernels::SolveLyapunov(n_, problems);
    std::vector<bool> stable(count_);
    for (int k = 0; k < count_; ++k) stable[k] = problems[k].solved;
    return stable;
  }

  const Plan& plan_;
  std::int64_t first_;
  int count_;
  const TruePlant& truth_ = plan_.truths.front();
  const kernels::Truth& shared_ = truth_.frame.shared();
  int n_ = shared_.Q.rows;
  int m_ = shared_.R.rows;
  std::array<Plant, kLanes> framed_;
  // For the kernel: a column holds one plant's matrix, row by row.
  Matrix A_{n_ * n_, count_}, B_{n_ * m_, count_}, P_{n_ * n_, count_}, K_{m_ * n_, count_};
  Matrix thetas_{plan_.study.system.family.dimension(), count_};
  std::array<int, kLanes> redraws_{};
};

}  // namespace

OwnPlants::OwnPlants(const Plan& plan, std::int64_t first, int count)
    : first(first),
      rows(count, plan.truths.front().frame.row_size()),
      horizon_offsets(count, plan.study.sampling.horizons.size()) {
  for (int place = 0; place < count; place += kLanes) {
    PackOfPlants(plan, first + place, std::min(kLanes, count - place)).WriteTo(*this, place);
  }
}

std::vector<TruePlant> FirstOwnPlants(const Plan& plan, int count) {
  const Study& study = plan.study;
  if (!study.truth.drawn)
    count = static_cast<int>(std::min<std::int64_t>(count, study.truth.stacked()));
  const OwnPlants own(plan, 0, count);
  std::vector<TruePlant> plants(count);
  for (int k = 0; k < count; ++k) {
    TruePlant& truth = plants[k];
    truth.theta = plan.nominal.basis.space.At(
        CopyOf(plan.truths.front().frame.FieldsOf(&own.rows(k, 0)).theta));
    truth.plant = study.truth.drawn ? study.system.family.At(truth.theta) : StackedPlant(study, k);
    truth.lqr =
        RegulatorOf(study, truth.plant, "truth", fmt::format("The plant of trajectory {}", k));
    truth.horizons = study.sampling.horizons;
  }
  return plants;
}

Matrix StackedParameters(const Study& study) {
  const Truth& truth = study.truth;
  if (truth.A_stack.empty() && truth.B_stack.empty())
    return truth.theta_stack.AllRows().transpose();
  std::vector<Plant> plants(truth.stacked());
  for (std::int64_t i = 0; i < truth.stacked(); ++i) plants[i] = StackedPlant(study, i);
  return VecColumns(FitPlants(study.system.family, plants),
                    [](const PlantFit& fit) { return fit.theta; });
}

void RequireSolvablePlants(const Plan& plan) {
  const std::int64_t count = plan.study.truth.drawn ? kLanes : plan.study.truth.stacked();
  ForEach((count + kLanes - 1) / kLanes, [&](std::size_t pack) {
    const auto first = static_cast<std::int64_t>(pack) * kLanes;
    PackOfPlants(plan, first, static_cast<int>(std::min<std::int64_t>(kLanes, count - first)));
  });
}

}  // namespace regretta
