#include "engine/stats/warnings.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "engine/stats/moments.h"
#include "engine/stats/sweeps.h"

namespace regretta {
namespace {

// One cell of the results.
class ResultCell {
 public:
  ResultCell(const Dataset& results, CellIndex cell) : results_(results), cell_(cell) {}

  [[nodiscard]] double Value(std::string_view name) const { return results_.At(name, cell_); }
  [[nodiscard]] std::int64_t Count(std::string_view name) const {
    return results_.At<std::int64_t>(name, cell_);
  }
  [[nodiscard]] Estimate Loss() const {
    return {Value("bellman_loss_mean"), Value("bellman_loss_stderr")};
  }

  [[nodiscard]] bool HoldsGain() const {
    return Kind() == "fixed" || Kind() == "nominal" || Count("exact") != 0;
  }

  // In the last epoch before the longest horizon. It is 0 in every other cell.
  [[nodiscard]] double FinalProjectedShare() const {
    if (cell_.horizon + 1 < results_.Size("horizon") || !results_.Has("projected_share")) return 0;
    for (std::size_t j = results_.Size("epoch"); j-- > 0;) {
      const ResultCell epoch(results_, cell_.WithOther(j));
      if (epoch.Count("epoch_start") >= 0) return epoch.Value("projected_share");
    }
    return 0;
  }

  // "T = 512", with the radius and the direction if there are several.
  [[nodiscard]] std::string Where() const {
    return Along("radius", "radius {:g}, ", Value("radius")) +
           Along("direction", "direction {}, ", cell_.direction) +
           fmt::format("T = {}", Grouped(Count("horizon")));
  }

  // "12 in 1,000 trajectories (T = 512)".
  [[nodiscard]] std::string Occurrences(std::string_view name) const {
    return fmt::format("{} in {} trajectories ({})", Grouped(Count(name)),
                       Grouped(Count("trajectories")), Where());
  }

  // In format 2, the trigger shows only by its lack of a timetable.
  [[nodiscard]] bool Triggered() const {
    return results_.Has("triggered") ? Count("triggered") != 0 : Count("epoch_start") < 0;
  }

  // A safeguard falls back on the first gain, so it makes things far worse if that is unstable. A
  // longer first epoch is no remedy: the loss of an unstable epoch is exponential in its length.
  [[nodiscard]] std::string StabilityAdvice() const {
    if (Kind() == "custom") return "";  // it takes none of these keys
    std::string advice =
        " Make sure that system.gain, or else the nominal gain, stabilizes that plant. Then try ";
    advice += HasFinite("safeguard_state_norm") ? "a lower safeguard.state_norm" : "a safeguard";
    if (!HasFinite("rho_max")) return advice + ", or a longer warmup.";
    return advice +
           fmt::format(", or lower rho_max if it is above {:.3g}.", 1.2 * Value("theta_norm"));
  }

  // A sentence on replaying the worst trajectory, if that can be done.
  [[nodiscard]] std::string TraceAdvice() const {
    if (!results_.Has("worst_trajectory") || Count("worst_trajectory") < 0 || Count("leapt") != 0) {
      return "";
    }
    if (std::ranges::count(results_["policy_kind"].all<std::string>(), "custom") > 0) {
      return fmt::format(" The worst is trajectory {}, which a trace from Python or C++ replays.",
                         Count("worst_trajectory"));
    }
    const std::string& seed = results_.Get("seed");
    const bool is_default = seed == "1" && results_.Get("study").find("seed") == std::string::npos;
    return fmt::format(
        " `regretta trace STUDY.toml --trajectory {}{}{}{}{}` replays the worst one.",
        Count("worst_trajectory"), Along("radius", " --radius {}", Value("radius")),
        Along("direction", " --direction {}", cell_.direction),
        Along("horizon", " --horizon {}", Count("horizon")), is_default ? "" : " --seed " + seed);
  }

 private:
  [[nodiscard]] const std::string& Kind() const {
    return results_.At<std::string>("policy_kind", cell_);
  }
  [[nodiscard]] bool HasFinite(std::string_view setting) const {
    return results_.Has(setting) && std::isfinite(Value(setting));
  }
  [[nodiscard]] std::string Along(std::string_view axis, std::string_view text, auto value) const {
    return results_.Size(axis) > 1 ? fmt::format(fmt::runtime(text), value) : "";
  }

  const Dataset& results_;
  CellIndex cell_;
};

// Something that can go wrong for a policy. `describe` goes on from "The policy NAME ", for the
// cell of greatest severity. A cell whose severity is not positive is fine.
struct ResultCheck {
  double (*severity)(const ResultCell&);
  std::string (*describe)(const ResultCell&);
};

double LearnersCount(const ResultCell& cell, std::string_view name) {
  return cell.HoldsGain() ? 0 : static_cast<double>(cell.Count(name));
}

// Kish's (Σx)²/Σx²: the number of equal losses that would give this mean and this error.
double EffectiveTrajectories(const ResultCell& cell) {
  const auto count = static_cast<double>(cell.Count("trajectories"));
  return count / (1 + (count - 1) * std::pow(cell.Loss().RelativeError(), 2));
}

bool HasHeavyTail(const ResultCell& cell) {
  const double few = std::min(100.0, 0.1 * static_cast<double>(cell.Count("trajectories")));
  return EffectiveTrajectories(cell) < few;
}

constexpr ResultCheck kUnstableHeldGain{
    [](const ResultCell& cell) {
      const bool unstable = cell.Count("unstable_epochs") + cell.Count("diverged") > 0;
      return unstable && cell.HoldsGain() ? 1.0 : 0.0;
    },
    [](const ResultCell& cell) {
      return fmt::format(
          "holds a gain that does not stabilize the true plant ({}), so its loss grows "
          "exponentially. If you gave the gain, check its sign: feedback is u = -Kx. Otherwise "
          "try a true plant nearer to the nominal one.",
          cell.Where());
    }};

constexpr ResultCheck kDivergence{
    [](const ResultCell& cell) { return LearnersCount(cell, "diverged"); },
    [](const ResultCell& cell) {
      return fmt::format(
          "diverged in {} of {} trajectories ({}). The mean is therefore infinite, but the "
          "quantiles hold.{}",
          Grouped(cell.Count("diverged")), Grouped(cell.Count("trajectories")), cell.Where(),
          cell.TraceAdvice());
    }};

constexpr ResultCheck kUnstableEpochs{
    [](const ResultCell& cell) {
      const double count = LearnersCount(cell, "unstable_epochs");
      // The determinant trigger ends such an epoch within a few steps.
      const bool harmless =
          count > 0 && cell.Triggered() && !HasHeavyTail(cell) && cell.Count("diverged") == 0;
      return harmless ? 0 : count;
    },
    [](const ResultCell& cell) {
      return fmt::format(
          "had epochs under a gain that does not stabilize the true plant: {}. A long one can "
          "dominate the mean, so compare it with the median.{}",
          cell.Occurrences("unstable_epochs"), cell.StabilityAdvice());
    }};

constexpr ResultCheck kRiccatiFailures{
    [](const ResultCell& cell) { return LearnersCount(cell, "riccati_failures"); },
    [](const ResultCell& cell) {
      return fmt::format(
          "kept its old gain at updates whose Riccati equation gave no valid one: {}. That comes "
          "from too few data, for which a warmup helps, from a trajectory that has blown up, or, "
          "late in a run, from an optimism that outgrows the cost.",
          cell.Occurrences("riccati_failures"));
    }};

constexpr ResultCheck kHeavyTail{
    [](const ResultCell& cell) { return HasHeavyTail(cell) ? cell.Loss().value : 0; },
    [](const ResultCell& cell) {
      return fmt::format(
          "has a mean loss that rests on about {:.0f} of its {} trajectories ({}). With so heavy a "
          "tail neither the mean nor its standard error can be trusted, so report the median and "
          "the quantiles, which the plain estimator gives.{}",
          EffectiveTrajectories(cell), Grouped(cell.Count("trajectories")), cell.Where(),
          cell.TraceAdvice());
    }};

constexpr ResultCheck kBindingBall{
    [](const ResultCell& cell) { return cell.FinalProjectedShare() - 0.5; },
    [](const ResultCell& cell) {
      return fmt::format(
          "still projects {:.0f}% of its estimates onto its ball in the last epoch ({}). Its loss "
          "therefore depends on the ball's radius, and need not show its long-run rate. If that "
          "radius is below the true plant's ‖θ‖ = {:.3g}, raise rho_max or c_rho. Otherwise the "
          "data are still too few, and a larger ball usually loses more.",
          100 * cell.FinalProjectedShare(), cell.Where(), cell.Value("theta_norm"));
    }};

// What one check finds in one sweep.
struct Finding {
  Sweep sweep;
  std::set<std::size_t> policies = {};  // that it affects
  double severity = 0;                  // in the worst cell
  CellIndex cell = {};
};

void WarnOf(const ResultCheck& check, const Dataset& results, std::span<const CellIndex> cells,
            std::vector<std::string>& warnings) {
  const std::size_t per_policy = cells.size() / results.Size("policy");
  std::vector<Finding> findings;
  for (const Sweep& sweep : SweepsOf(results)) {
    Finding finding{sweep};
    for (const CellIndex cell : cells.subspan(sweep.first * per_policy, sweep.size * per_policy)) {
      const double severity = check.severity({results, cell});
      if (severity > 0) finding.policies.insert(cell.policy);
      if (severity >= finding.severity)
        std::tie(finding.severity, finding.cell) = std::pair(severity, cell);
    }
    if (!finding.policies.empty()) findings.push_back(finding);
  }
  if (findings.empty()) return;
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding& a, const Finding& b) { return a.severity > b.severity; });

  const Finding& worst = findings.front();
  std::string warning =
      fmt::format("The policy \"{}\"", results.At<std::string>("policy", worst.cell));
  for (std::size_t i = 1; i < findings.size(); ++i) {
    const bool last = i + 1 == findings.size();
    warning += fmt::format("{} \"{}\"{}", i == 1 ? ", like" : (last ? " and" : ","),
                           findings[i].sweep.name, last ? "," : "");
  }
  warning += " " + check.describe({results, worst.cell});
  if (worst.policies.size() > 1) {
    warning +=
        fmt::format(" This affects {} of the {} settings of its sweep, and that one the most.",
                    worst.policies.size(), worst.sweep.size);
  }
  warnings.push_back(std::move(warning));
}

void WarnOfCount(const Dataset& results, std::vector<std::string>& warnings) {
  const std::int64_t count = results["trajectories"].Largest();
  if (results.Get<std::int64_t>("complete") == 0) {
    warnings.push_back(
        fmt::format("The run stopped early, after {} trajectories. The results are valid for "
                    "those. Run the study again with the same output to resume it.",
                    TrajectoryCounts(results)));
    return;
  }
  const double reached = LargestRelativeError(results);
  const double wanted = results.Get<double>("relative_stderr");
  if (!(reached > wanted)) return;
  warnings.push_back(fmt::format(
      "The precision relative_stderr = {:g} was missed: after all {} trajectories, the least "
      "precise mean is at {:.3g}. About {:.2g} trajectories would reach it, and a run with a "
      "larger count carries on from here.",
      wanted, Grouped(count), reached, static_cast<double>(count) * std::pow(reached / wanted, 2)));
}

}  // namespace

std::string Grouped(std::int64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string CountRange(std::span<const std::int64_t> counts) {
  if (counts.empty()) return "0";
  const auto [least, most] = std::ranges::minmax(counts);
  return least == most ? Grouped(most) : Grouped(least) + " to " + Grouped(most);
}

bool IsWhollyExact(const Dataset& results) {
  return std::ranges::count(results["exact"].all<std::int64_t>(), 0) == 0;
}

std::string TrajectoryCounts(const Dataset& results) {
  const auto& counts = results["trajectories"].all<std::int64_t>();
  const auto& exact = results["exact"].all<std::int64_t>();
  std::vector<std::int64_t> simulated;
  for (std::size_t c = 0; c < counts.size(); ++c) {
    if (exact[c] == 0) simulated.push_back(counts[c]);
  }
  return CountRange(simulated);
}

double LargestRelativeError(const Dataset& results) {
  const std::vector<double>& means = results["bellman_loss_mean"].all();
  const std::vector<double>& errors = results["bellman_loss_stderr"].all();
  double largest = 0;
  for (std::size_t c = 0; c < means.size(); ++c) {
    largest = std::max(largest, Estimate{means[c], errors[c]}.RelativeError());
  }
  return largest;
}

std::vector<std::string> ResultWarnings(const Dataset& results) {
  const std::vector<CellIndex> cells = results.Cells();
  std::vector<std::string> warnings;
  for (const ResultCheck& check : {kUnstableHeldGain, kUnstableEpochs, kDivergence, kHeavyTail,
                                   kRiccatiFailures, kBindingBall}) {
    WarnOf(check, results, cells, warnings);
  }
  WarnOfCount(results, warnings);
  return warnings;
}

}  // namespace regretta
