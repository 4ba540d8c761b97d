#include "engine/plan/changes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/model/decompositions.h"
#include "engine/model/fit.h"
#include "engine/plan/capacity.h"
#include "engine/plan/for_each.h"
#include "kernels/policies/schedule.h"

namespace regretta {
namespace {

// A gap in the cost-to-go below this share of it moves no loss by more than round-off.
constexpr double kSettled = 1e-12;

bool IsSettled(const Matrix& gap, const Matrix& P) { return gap.norm() <= kSettled * P.norm(); }

// A plant that the truth moves to and then keeps for a while.
struct Stop {
  std::int64_t at = 0;
  std::int64_t ramp = 0;
  Lqr lqr;
  Vector theta;  // in the model's basis
  Plant framed;
};

// One step of the Riccati recursion, in the frame's coordinates.
struct RiccatiStep {
  RiccatiStep(const Frame& frame, const Plant& plant, const Matrix& P_next) {
    const auto R = MapOf(frame.shared().R);
    const Matrix BtP = plant.B.transpose() * P_next;
    K = SolvePositiveDefinite(R + BtP * plant.B, BtP * plant.A);
    F = plant.ClosedLoop(K);
    P = Symmetrized(MapOf(frame.shared().Q) + K.transpose() * R * K + F.transpose() * P_next * F);
  }

  Matrix K, F, P;
};

// Also sets the truth's reach.
std::vector<Stop> StopsOf(const Study& study, const Nominal& nominal, TruePlant& truth) {
  const Family& family = study.system.family;
  const Coordinates& coordinates = truth.frame.coordinates();
  std::vector<Stop> stops{{0, 0, truth.lqr, truth.coordinates, truth.framed}};
  std::vector<Plant> plants;
  for (Plant plant = truth.plant; const Change& change : study.truth.changes) {
    if (change.theta.size() > 0) plant = family.At(change.theta);
    if (change.plant.A.size() > 0) plant.A = change.plant.A;
    if (change.plant.B.size() > 0) plant.B = change.plant.B;
    plants.push_back(plant);
  }
  const std::vector<PlantFit> fits = FitPlants(family, plants);
  for (std::size_t k = 0; k < plants.size(); ++k) {
    const Change& change = study.truth.changes[k];
    const std::string key = fmt::format("truth.change[{}]", k);
    truth.reach = std::max(truth.reach, fits[k].theta.norm());
    stops.push_back(
        {change.at, change.ramp, RegulatorOf(study, plants[k], key, "The plant of " + key),
         nominal.basis.space.CoordinatesOf(change.theta.size() > 0 ? change.theta : fits[k].theta),
         coordinates.Of(plants[k])});
  }
  return stops;
}

// The gap to the stationary P shrinks by the square of the loop's spectral radius in each step.
double StepsToSettle(const Lqr& lqr) {
  return std::log(kSettled) / (2 * std::log(SpectralRadius(lqr.F)));
}

void RequireRoomFor(const Study& study, const Frame& frame, const std::vector<Stop>& stops) {
  double rows = 1;
  for (std::size_t k = 1; k < stops.size(); ++k) {
    const auto steady = static_cast<double>(stops[k].at - stops[k].ramp - stops[k - 1].at);
    rows += static_cast<double>(stops[k].ramp) + 1;
    // A short stay is counted whole, which spares an eigenvalue problem.
    rows += steady < 1000 ? steady : std::min(steady, StepsToSettle(stops[k - 1].lqr));
  }
  const double bytes = 8 * rows * frame.row_size();
  if (rows < 1e9 && FitsInMemory(4 * bytes)) return;
  Refuse(study, "truth.change",
         fmt::format(
             "truth.change makes the best gain differ at about {:.2g} steps, whose plants take "
             "{:.3g} GB. That is too much for this machine's memory. Shorten the ramps, or "
             "replace a long one by some jumps.",
             rows, bytes / 1e9));
}

// Writes the rows from the last to the first. Those past the last horizon are left out.
class BackwardWalk {
 public:
  BackwardWalk(const Frame& frame, std::int64_t horizon, const Stop& last)
      : frame_(frame),
        horizon_(horizon),
        time_(kernels::Schedule::kEndless),
        P_(frame.coordinates().Cost(last.lqr.P)) {}

  // Back to the step at which the stop is reached.
  void Stay(const Stop& stop) {
    const Matrix stationary = frame_.coordinates().Cost(stop.lqr.P);
    const Matrix F = stop.framed.ClosedLoop(frame_.coordinates().Gain(stop.lqr.K));
    // As a product the gap keeps shrinking, where a difference would stall at its round-off.
    for (Matrix gap = P_ - stationary; time_ > stop.at && !IsSettled(gap, stationary);) {
      gap = Step(stop.framed, stop.theta).transpose() * gap * F;
    }
    if (time_ == stop.at) return;
    if (stop.at < horizon_) {
      frame_.Write(stop.framed, stop.lqr, stop.theta, NewRow());
      EndRow(/*looks_ahead=*/false);
    }
    P_ = stationary;
    time_ = stop.at;
  }

  // Back to the step at which the plant begins to move.
  void Ramp(const Stop& from, const Stop& to) {
    for (std::int64_t done = to.ramp - 1; done > 0; --done) {
      const double share = static_cast<double>(done) / static_cast<double>(to.ramp);
      Step({from.framed.A + share * (to.framed.A - from.framed.A),
            from.framed.B + share * (to.framed.B - from.framed.B)},
           from.theta + share * (to.theta - from.theta));
    }
  }

  // In order of time.
  [[nodiscard]] RowMajorMatrix Rows() const {
    const Eigen::Index size = frame_.row_size();
    return RowMajorMatrix::Map(numbers_.data(), std::ssize(numbers_) / size, size)
        .colwise()
        .reverse();
  }

  [[nodiscard]] const Matrix& P() const { return P_; }

 private:
  // Returns the step's closed loop.
  Matrix Step(const Plant& plant, const Vector& theta) {
    RiccatiStep step(frame_, plant, P_);
    if (time_ <= horizon_) {
      frame_.Write(plant, P_, step.K, theta, NewRow());
      EndRow(/*looks_ahead=*/true);
    }
    P_ = std::move(step.P);
    --time_;
    return step.F;
  }

  double* NewRow() {
    numbers_.resize(numbers_.size() + frame_.row_size());
    return &numbers_.back() + 1 - frame_.row_size();
  }

  void EndRow(bool looks_ahead) {
    const PlantSlots row = frame_.SlotsOf(&numbers_.back() + 1 - frame_.row_size());
    if (time_ < horizon_) row.until() = static_cast<double>(time_);
    if (!looks_ahead) return;
    row.looks_ahead() = 1;
    row.safe_gain_error() = 0;
  }

  const Frame& frame_;
  std::int64_t horizon_;
  std::int64_t time_;
  Matrix P_;  // the cost-to-go from that time on
  std::vector<double> numbers_;
};

void AddCostSurpluses(const Frame& frame, RowMajorMatrix& rows) {
  for (Eigen::Index r = 1; r < rows.rows(); ++r) {
    const PlantRow before = frame.FieldsOf(&rows(r - 1, 0));
    const PlantSlots after = frame.SlotsOf(&rows(r, 0));
    after.cost_surplus() =
        before.cost_surplus() + before.until() * (before.average_cost() - after.average_cost());
  }
}

// Σ_t tr((P_{t+1} − P^T_{t+1}) W) − x0'P^T_0 x0, where P^T is the cost-to-go of the problem that
// ends at T.
double HorizonOffset(const TruePlant& truth, std::int64_t T) {
  const kernels::Truth& shared = truth.frame.shared();
  const Matrix R_inverse = InvertPositiveDefinite(CopyOf(shared.R));
  const Matrix W = CopyOf(shared.W);
  Matrix gap = CopyOf(truth.At(T - 1).P);
  Matrix P = Matrix::Zero(gap.rows(), gap.cols());
  double sum = 0;
  for (std::int64_t t = T - 1; t >= 0; --t) {
    const PlantRow row = truth.At(t);
    if (IsSettled(gap, CopyOf(row.P))) return sum - truth.start_value;
    sum += gap.cwiseProduct(W).sum();
    const Matrix F = CopyOf(row.F);
    const Matrix B = CopyOf(row.B);
    RiccatiStep step(truth.frame, {F + B * (R_inverse * CopyOf(row.RK)), B}, P);
    gap = step.F.transpose() * gap * F;
    P = std::move(step.P);
  }
  const Vector x0 = CopyOf(shared.x0);
  return sum - x0.dot(P * x0);
}

}  // namespace

void ApplyChanges(const Study& study, const Nominal& nominal, TruePlant& truth) {
  const std::vector<Stop> stops = StopsOf(study, nominal, truth);
  RequireRoomFor(study, truth.frame, stops);
  BackwardWalk walk(truth.frame, truth.horizons.back(), stops.back());
  for (std::size_t k = stops.size(); k-- > 0;) {
    walk.Stay(stops[k]);
    if (k > 0) walk.Ramp(stops[k - 1], stops[k]);
  }
  truth.rows = walk.Rows();
  AddCostSurpluses(truth.frame, truth.rows);

  const Vector x0 = CopyOf(truth.frame.shared().x0);
  truth.start_value = x0.dot(walk.P() * x0);
  ForEach(truth.horizons.size(), [&](std::size_t h) {
    truth.horizon_offsets[h] = HorizonOffset(truth, truth.horizons[h]);
  });
}

}  // namespace regretta
