#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "engine/study/check.h"
#include "engine/study/keys.h"
#include "engine/study/wording.h"

namespace regretta::study {
namespace {

void CheckTitle(std::string title, Mistakes& mistakes) {
  std::erase(title, '\n');
  CheckName(title, "title", mistakes);
}

void CheckLawKeys(const Noise& noise, Mistakes& mistakes) {
  if (!mistakes.IsSound("noise.law")) return;
  for (const auto& [law, name, further_key] : kernels::kLaws) {
    if (further_key.empty()) continue;
    const std::string key = ChildOf("noise", further_key);
    const bool stated = further_key == "degrees" ? noise.degrees != 0 : noise.samples.size() > 0;
    if (law == noise.law && !stated) {
      mistakes.Add(key, fmt::format("is missing, and law = \"{}\" needs it.", name));
    } else if (law != noise.law && stated) {
      mistakes.Add(key, fmt::format(R"(belongs to law = "{}", but the law is "{}".)", name,
                                    kernels::NameOf(noise.law)));
    }
  }
}

void CheckNoise(Noise& noise, const Extent& states, Mistakes& mistakes) {
  if (noise.W.size() == 0) noise.W.setIdentity(states.count.value_or(1), states.count.value_or(1));
  CheckSymmetric(noise.W, states, Sign::kDefinite, "noise.W", mistakes);
  CheckLawKeys(noise, mistakes);
  if (noise.degrees != 0) CheckRange(noise.degrees, kDegrees, "noise.degrees", mistakes);
  if (noise.samples.size() > 0) CheckMatrix(noise.samples, {}, states, "noise.samples", mistakes);
}

void CheckDirectionList(const std::vector<Vector>& directions, const Extent& parameters,
                        Mistakes& mistakes) {
  const std::string key = "truth.directions";
  if (directions.empty()) mistakes.Add(key, "is empty.");
  for (std::size_t i = 0; i < directions.size(); ++i) {
    const Vector& direction = directions[i];
    // One length that is wrong throughout is one mistake.
    if (!CheckExtent(direction.size(), "column", parameters, key, mistakes)) return;
    if (CheckVector(direction, {}, ElementOf(key, i), mistakes) && direction.squaredNorm() == 0) {
      mistakes.Add(ElementOf(key, i), "is zero. For the nominal plant, set radius = 0 instead.");
    }
  }
}

void CheckRadii(const std::vector<double>& radii, Mistakes& mistakes) {
  const std::string key = "truth.radius";
  std::set<double> seen;
  for (std::size_t i = 0; i < radii.size(); ++i) {
    const std::string element = radii.size() == 1 ? key : ElementOf(key, i);
    if (CheckRange(radii[i], kNonNegative, element, mistakes) && !seen.insert(radii[i]).second) {
      mistakes.Add(element, fmt::format("repeats the radius {}.", radii[i]));
    }
  }
}

void CheckTruth(const Truth& truth, const Extent& parameters, Mistakes& mistakes) {
  if (const auto* list = std::get_if<std::vector<Vector>>(&truth.directions)) {
    CheckDirectionList(*list, parameters, mistakes);
  } else if (const auto* spread = std::get_if<Truth::Spread>(&truth.directions)) {
    CheckRange(std::int64_t{spread->count}, kDirections, "truth.directions", mistakes);
  }
  CheckRadii(truth.radii, mistakes);
  CheckRange(truth.decay, kNonNegative, "truth.decay", mistakes);
}

void CheckHorizons(std::vector<std::int64_t>& horizons, Mistakes& mistakes) {
  const std::string key = "study.horizons";
  bool sound = true;
  for (std::size_t i = 0; i < horizons.size(); ++i) {
    const std::string element = horizons.size() == 1 ? key : ElementOf(key, i);
    sound = CheckRange(horizons[i], kSteps, element, mistakes) && sound;
  }
  if (!sound) mistakes.Excuse(key);
  std::sort(horizons.begin(), horizons.end());
  horizons.erase(std::unique(horizons.begin(), horizons.end()), horizons.end());
}

void CheckSampling(Sampling& sampling, Mistakes& mistakes) {
  CheckHorizons(sampling.horizons, mistakes);
  CheckRange(sampling.trajectories, kTrajectories, "study.trajectories", mistakes);
  if (sampling.relative_stderr) {
    CheckRange(*sampling.relative_stderr, kFraction, "study.relative_stderr", mistakes);
  }
  if (sampling.leap_after) CheckRange(*sampling.leap_after, kSteps, "study.leap_after", mistakes);
  if (sampling.estimator == Estimator::kReduced && sampling.keep_trajectories) {
    mistakes.Add("study.keep_trajectories",
                 R"(cannot be used with estimator = "reduced", which computes no trajectory's )"
                 "own loss.");
  }
}

void CheckReplay(const Study& study, Mistakes& mistakes) {
  const Sampling& sampling = study.sampling;
  const Eigen::Index rows = study.noise.samples.rows();
  if (mistakes.IsSound("study.horizons") && !sampling.horizons.empty() &&
      rows < sampling.horizons.back()) {
    mistakes.Add("noise.samples",
                 fmt::format("has {}, but the longest horizon is {}. Each step takes one row.",
                             Counted(rows, "row"), sampling.horizons.back()));
  }
  if (sampling.estimator == Estimator::kReduced) {
    mistakes.Add("study.estimator",
                 R"(cannot be "reduced" with recorded noise, which has no law to average over.)");
  }
  if (sampling.leap_after) {
    mistakes.Add("study.leap_after",
                 "cannot be used with recorded noise: a leap would skip the samples.");
  }
  for (std::size_t i = 0; i < study.policies.size(); ++i) {
    if (!study.policies[i].warmup) continue;
    mistakes.Add(ChildOf(ElementOf("policy", i), "warmup"),
                 "cannot be used with recorded noise, whose samples start at t = 0.");
  }
}

void CheckFourthMoment(const Study& study, Mistakes& mistakes) {
  if (!mistakes.IsSound("noise.degrees") || study.noise.HasFourthMoment()) return;
  const auto refuse = [&](const std::string& key, std::string_view reason) {
    mistakes.Add(
        key, fmt::format("needs noise.degrees above 4, not {}: {}.", study.noise.degrees, reason));
  };
  if (study.sampling.relative_stderr) {
    refuse("study.relative_stderr", "without a fourth moment, the loss has no variance");
  }
  if (study.sampling.leap_after) {
    refuse("study.leap_after", "a leap draws from a limit law that rests on a fourth moment");
  }
}

// For named directions this is a lower bound, as only the plan knows how many there are.
std::int64_t CountDirections(const Truth& truth) {
  if (const auto* list = std::get_if<std::vector<Vector>>(&truth.directions)) {
    return std::ssize(*list);
  }
  const auto* spread = std::get_if<Truth::Spread>(&truth.directions);
  return spread != nullptr ? spread->count : 1;
}

void CheckCells(const Study& study, Mistakes& mistakes) {
  const std::array<const char*, 4> keys{"policy", "truth.radius", "truth.directions",
                                        "study.horizons"};
  const std::array<std::int64_t, 4> counts{
      std::ssize(study.policies), std::ssize(study.truth.radii), CountDirections(study.truth),
      std::ssize(study.sampling.horizons)};
  double cells = 1;
  for (const std::int64_t count : counts) cells *= static_cast<double>(count);
  if (cells <= kMaxCells) return;
  const auto longest = std::max_element(counts.begin(), counts.end()) - counts.begin();
  mistakes.Add(keys.at(longest),
               fmt::format("makes {} cells (policies × radii × directions × horizons = {} × {} × "
                           "{} × {}), but the limit is {}.",
                           cells, counts[0], counts[1], counts[2], counts[3], kMaxCells));
}

void CheckRunnable(const Study& study, Mistakes& mistakes) {
  if (study.truth.radii.empty()) {
    mistakes.Add("truth.radius",
                 "is missing. State the true plants by radius and decay, or one "
                 "plant by theta.");
  }
  if (study.sampling.horizons.empty()) mistakes.Add("study.horizons", Missing("study.horizons"));
  if (study.policies.empty()) mistakes.Add("policy", Missing("policy"));
}

}  // namespace

void CheckExperiment(Study& study, Needs needs, Mistakes& mistakes) {
  const Sizes sizes = SizesOf(study.system.family, mistakes);
  if (needs == Needs::kEverything) CheckRunnable(study, mistakes);
  CheckTitle(study.title, mistakes);
  CheckNoise(study.noise, sizes.states, mistakes);
  CheckTruth(study.truth, sizes.parameters, mistakes);
  CheckSampling(study.sampling, mistakes);
  if (study.noise.law == Law::kRecorded) CheckReplay(study, mistakes);
  if (study.noise.law == Law::kStudentT) CheckFourthMoment(study, mistakes);
  CheckPolicies(study.policies, sizes, mistakes);
  CheckCells(study, mistakes);
}

}  // namespace regretta::study
