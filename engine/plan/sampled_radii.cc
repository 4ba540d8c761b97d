#include "engine/plan/sampled_radii.h"

#include <fmt/format.h>
#include <oneapi/tbb/collaborative_call_once.h>

#include <array>
#include <cmath>
#include <locale>
#include <map>
#include <mutex>
#include <sstream>

#include "engine/model/stable_radius.h"

namespace regretta {

struct SampledRadii::Cache {
  // Threads that wait for the value help to find it.
  class OnDemand {
   public:
    double Get(auto find) {
      tbb::collaborative_call_once(found_, [&] { value_ = FourDigits(find()); });
      return value_;
    }

   private:
    tbb::collaborative_once_flag found_;
    double value_ = 0;
  };

  std::array<OnDemand, 2> stable;
  std::mutex mutex;
  std::map<double, OnDemand> matrix_balls;
};

// Through decimal text, so that the result is the very double that a user would type.
double FourDigits(double x) {
  if (!std::isfinite(x)) return x;
  std::istringstream text(fmt::format("{:.3e}", x));
  text.imbue(std::locale::classic());
  text >> x;
  return x;
}

SampledRadii::SampledRadii(const Family& family, const Nominal& nominal,
                           const PlanObserver& observer)
    : family_(family), nominal_(nominal), observer_(observer), cache_(std::make_unique<Cache>()) {}

SampledRadii::~SampledRadii() = default;

double SampledRadii::Stable(kernels::LearnerKind::Estimates estimates) {
  const auto report = [&] { observer_("the stable radius", 0); };
  return cache_->stable.at(static_cast<int>(estimates)).Get([&] {
    return estimates == kernels::LearnerKind::Estimates::kVisiblePart
               ? StableRadius(family_, nominal_.lqr, nominal_.structure.visible_space, report)
               : UnrestrictedStableRadius(family_, nominal_.lqr, report);
  });
}

double SampledRadii::MatrixBall(double radius) {
  std::unique_lock lock(cache_->mutex);
  Cache::OnDemand& ball = cache_->matrix_balls[radius];
  lock.unlock();
  return ball.Get([&] {
    return DefaultMatrixRadius(family_, nominal_.lqr, nominal_.structure.visible_space, radius);
  });
}

}  // namespace regretta
