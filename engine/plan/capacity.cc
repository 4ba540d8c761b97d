#include "engine/plan/capacity.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <functional>
#include <numeric>

#include "engine/epoch_limit.h"
#include "engine/plan/blocks.h"
#include "engine/study/limits.h"
#include "kernels/pack.h"

namespace regretta {
namespace {

double ProcessLimit() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  const double physical =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return std::min({physical, static_cast<double>(limit.rlim_cur),
                   ControlGroupLimit("/proc/self/cgroup", "/sys/fs/cgroup")});
}

double AvailableBytes() {
  static const double kBytes = ProcessLimit();
  return kBytes;
}

// The bytes of one cell's true plant, tallies and results, with the copies that a save makes.
double BytesPerCell(const Study& study, std::size_t epochs) {
  const Family& family = study.system.family;
  const double width = family.states() + family.inputs();
  const double d = family.dimension();
  const bool reduced = study.sampling.estimator == Estimator::kReduced;
  const double plant = 8 * (10 * width * width + 4 * d) + (reduced ? 16 * d * width * width : 0);
  // The histograms grow with the first thousand trajectories or so.
  const auto count = static_cast<double>(study.sampling.trajectories);
  const double histograms = std::min(16 * count, 18e3) * (reduced ? 1 : 3);
  const double quantiles = 150 * static_cast<double>(study.sampling.quantiles.size());
  const bool by_epoch = HasResultsByEpoch(study.sampling.horizons.size(), epochs);
  const double per_epoch = (by_epoch ? 600 : 0) + (reduced ? 3400 : 0);
  return plant + 10e3 + histograms + quantiles + static_cast<double>(epochs) * per_epoch;
}

// A policy that acts at every step gets the whole path of its warm-up, for a batch at a time.
void RequireRoomForPaths(const Study& study) {
  constexpr double kCopies = 4;
  const Family& family = study.system.family;
  const int width = family.states() + family.inputs();
  const auto batch = static_cast<double>(
      std::clamp<std::int64_t>(study.sampling.trajectories, kernels::kLanes,
                               Blocks::ForBatches(width, family.dimension()).size));
  for (const Policy& policy : study.policies) {
    if (!policy.step_policy || !policy.warmup) continue;
    const auto steps = static_cast<double>(policy.warmup->steps.value_or(0));
    const double bytes = 8 * kCopies * batch * width * steps;
    if (FitsInMemory(bytes)) continue;
    Refuse(study, "policy",
           fmt::format("The paths of the warm-up of {} take {:.3g} GB, which "
                       "is too much for this machine. Shorten warmup.steps.",
                       policy.name, bytes / 1e9));
  }
}

}  // namespace

double ControlGroupLimit(const std::filesystem::path& groups, const std::filesystem::path& mounts) {
  double least = std::numeric_limits<double>::infinity();
  std::ifstream lines(groups);
  // A line is "number:controllers:path", and version 2 names no controllers.
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    const bool version_2 = controllers.empty();
    if (!version_2 && (',' + controllers + ',').find(",memory,") == std::string::npos) continue;
    const char* name = version_2 ? "memory.max" : "memory.limit_in_bytes";
    std::filesystem::path folder = mounts / controllers;
    for (const auto& part : std::filesystem::path('.' + path)) {
      folder /= part;
      if (double bytes = 0; std::ifstream(folder / name) >> bytes) least = std::min(least, bytes);
    }
  }
  return least;
}

bool FitsInMemory(double bytes) { return bytes <= AvailableBytes(); }

void RequireCapacity(const Study& study, const TruthGrid& grid, std::size_t epochs) {
  const Sampling& sampling = study.sampling;
  const std::array counts{study.policies.size(), grid.radii.size(), grid.directions.size(),
                          sampling.horizons.size()};
  const double cells = std::accumulate(counts.begin(), counts.end(), 1.0, std::multiplies());
  if (cells > kMaxCells) {
    constexpr std::array kKeys{"policy", "truth.radius", "truth.directions", "study.horizons"};
    const char* largest = kKeys.at(std::ranges::max_element(counts) - counts.begin());
    Refuse(study, largest,
           fmt::format("The study has {} cells ({} policies × {} radii × {} directions × {} "
                       "horizons), and the limit is {}. Shorten {}, or split the study.",
                       cells, counts[0], counts[1], counts[2], counts[3], kMaxCells, largest));
  }

  RequireRoomForPaths(study);
  const double tallies = BytesPerCell(study, epochs);
  const double kept =
      sampling.keep_trajectories ? 128 * static_cast<double>(sampling.trajectories) : 0;
  const double needed = cells * (tallies + kept);
  if (FitsInMemory(needed)) return;
  Refuse(study, kept > tallies ? "study.keep_trajectories" : "study",
         fmt::format("The study needs about {:.3g} GB of memory, and {:.3g} GB are available. {}",
                     needed / 1e9, AvailableBytes() / 1e9,
                     kept > tallies ? "Turn off study.keep_trajectories, or run fewer trajectories."
                                    : "Split it into studies of fewer cells."));
}

}  // namespace regretta
