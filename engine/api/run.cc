#include "engine/api/run.h"

#include <fmt/format.h>

#include <memory>

#include "engine/api/resume.h"
#include "engine/describe/design.h"
#include "engine/joined.h"
#include "engine/schedule/rounds.h"
#include "engine/schedule/threads.h"
#include "engine/stats/warnings.h"
#include "engine/store/checkpointer.h"
#include "engine/store/version.h"

namespace regretta {
namespace {

const kernels::Kernel& ChooseKernel(const std::string& target) {
  std::vector<std::string_view> names;
  for (const kernels::Kernel& kernel : kernels::AvailableKernels()) {
    if (target.empty() || kernel.target == target) return kernel;
    names.push_back(kernel.target);
  }
  throw InputError(fmt::format("This machine cannot run the SIMD target \"{}\". It has {}.", target,
                               Joined(names, ", ")));
}

void RequireUsable(const Study& study, const RunOptions& options) {
  const auto [index, count] = options.shard;
  if (index < 0 || index >= count) {
    throw InputError(fmt::format(
        "There is no shard {}/{}. Shards count from 0, so K/N needs K below N.", index, count));
  }
  if (count > 1 && study.sampling.relative_stderr) {
    throw StudyError(study.source,
                     {{"study.relative_stderr",
                       "study.relative_stderr cannot be used with shards, as none of them sees the "
                       "whole error. Give a number of trajectories, or use mpirun."}});
  }
  if (options.threads < 0 || options.threads > kMaxThreads) {
    throw InputError(fmt::format("The number of threads is {}, but must be from 1 to {}.",
                                 options.threads, kMaxThreads));
  }
  if (!(options.time_limit.value_or(Seconds(0)).count() >= 0 &&
        options.checkpoint_every.count() >= 0)) {
    throw InputError("The time limit and the time between checkpoints must be 0 or more.");
  }
  RequireOtherFile(study.source.name, options.output);
  for (const Policy& policy : study.policies) {
    if (policy.fingerprint.unreadable.empty() || (count == 1 && options.output.empty())) continue;
    const std::string text = fmt::format(
        "The policy \"{}\" depends on {}, so Regretta cannot tell whether it changes, and {}. Have "
        "the policy read only plain values, such as numbers and arrays, by their names.",
        policy.name, policy.fingerprint.unreadable,
        count > 1 ? "its shards could not be merged" : "cannot resume or reuse its results");
    if (count > 1) throw InputError(text);
    if (options.on_warning) options.on_warning(text);
  }
}

// Thousands of threads on a few cores would stall the machine, and their number changes no result.
int ThreadsOf(const RunOptions& options) {
  const int cores = DefaultThreads();
  return options.threads > 0 ? std::min(options.threads, std::max(4 * cores, 64)) : cores;
}

void WarnOfPlan(const Plan& plan, std::span<const BlockRange> remaining,
                const RunOptions& options) {
  if (!options.on_warning) return;
  for (const std::string& warning : plan.warnings) options.on_warning(warning);

  double total = 0;
  double longest = 0;
  for (const BlockRange& range : remaining) {
    for (const Pass& pass : plan.PassesOf(range.policy)) {
      total += pass.whole_cost;
      longest = std::max(longest, pass.whole_cost);
    }
  }
  const double block = 1e-9 * kernels::kLanes * std::max(total / ThreadsOf(options), longest);
  if (options.time_limit && block > options.time_limit->count()) {
    options.on_warning(
        fmt::format("One block of {} trajectories should take about {:.3g} s, which is past the "
                    "time limit. Only whole blocks are saved, so this run may save nothing. Raise "
                    "the limit, or set study.leap_after.",
                    kernels::kLanes, block));
  }
}

// A start that is this quick is always finished, so that even a run that is stopped at once leaves
// a valid file.
StopRule WhileStarting(StopRule rule) {
  rule.grace = Seconds(0.5);
  return rule;
}

// Nothing if the run is stopped first.
std::optional<Plan> PlanUnlessStopped(CheckedStudy study, const RunOptions& options,
                                      const StopRule& rule) {
  struct Stopped {};
  std::mutex mutex;
  Seconds next_report = kProgressInterval;
  const auto observe = [&](std::string_view stage, double share) {
    const Seconds elapsed = rule.Elapsed();
    if (WhileStarting(rule).Met()) throw Stopped();
    const std::unique_lock lock(mutex, std::try_to_lock);
    if (!lock || !options.on_progress || elapsed < next_report) return;
    next_report = elapsed + kProgressInterval;
    options.on_progress({share, 1, std::nullopt, std::string(stage)});
  };
  try {
    return MakePlan(std::move(study), observe);
  } catch (const Stopped&) {
    return std::nullopt;
  }
}

// Gives the progress of the policies that now have work left, once this process has done some work.
// Each is weighted by the cost of its trajectories.
auto ProgressMeter(const Plan& plan, const Checkpointer& checkpointer, int processes) {
  std::vector<std::pair<int, double>> costs;  // with their policies
  double all_costs = 0;
  double work_before = 0;
  for (const BlockRange& range : checkpointer.Remaining()) {
    double cost = 0;
    for (const Pass& pass : plan.PassesOf(range.policy)) cost += pass.cost;
    costs.emplace_back(range.policy, cost);
    all_costs += cost;
    work_before += cost * checkpointer.DoneAndGoal(range.policy).first;
  }
  return [=, &checkpointer, begun = Clock::now()](double own_work) {
    double goal = 0;
    for (const auto& [policy, cost] : costs) goal += cost * checkpointer.DoneAndGoal(policy).second;
    const double work = own_work * processes;
    const double done = std::min(work_before + work, goal);
    const double each = std::max(all_costs, 1.0);  // exact passes cost nothing
    Progress progress{done / each, goal / each, std::nullopt, ""};
    if (work > 0)
      progress.seconds_left = Seconds(Clock::now() - begun).count() * (goal - done) / work;
    return progress;
  };
}

// Adds blocks to the checkpoint until it is finished or the run is stopped.
void Simulate(const Plan& plan, const kernels::Kernel& kernel, const RunOptions& options,
              const StopRule& rule, Checkpointer& checkpointer) {
  const int processes = options.team != nullptr ? options.team->size() : 1;
  const auto progress_after = ProgressMeter(plan, checkpointer, processes);
  RunMonitor monitor(rule, [&](double work) {
    checkpointer.SaveIfOverdue();
    if (options.on_progress) options.on_progress(progress_after(work));
  });
  const RunContext context{plan, kernel, ThreadsOf(options), monitor};
  if (options.team != nullptr) {
    Coordinate(*options.team, context, checkpointer);
  } else {
    RunBlocks(context, checkpointer.Remaining(),
              std::bind_front(&Checkpointer::Add, &checkpointer));
  }
  if (const std::exception_ptr failure = monitor.Close()) {
    if (checkpointer.advanced()) checkpointer.Close();
    std::rethrow_exception(failure);
  }
}

// Whether stored results are finished, and hold all that the study now asks for.
bool AnswerRequest(const Dataset& results, const Study& study, const std::string& settings) {
  const Sampling& sampling = study.sampling;
  const double precision = results.Get<double>("relative_stderr");
  const bool same_precision =
      sampling.relative_stderr ? *sampling.relative_stderr == precision : std::isnan(precision);
  const bool has_enough =
      results.Get<std::int64_t>("complete") != 0 && same_precision &&
      results.Get<std::int64_t>("trajectories_requested") >= sampling.trajectories;
  const bool shows_the_same = results.Get("title") == study.title &&
                              results["quantile"].all() == sampling.quantiles &&
                              (results.Has("loss_floor") || !sampling.floor);
  return has_enough && shows_the_same && results.Get("settings") == settings;
}

Dataset StoppedAtTheStart(const RunOptions& options, std::string_view stage) {
  if (options.on_warning) {
    options.on_warning(
        fmt::format("The run was stopped while {}, so nothing was simulated or saved.", stage));
  }
  return {{}, {{"complete", std::int64_t{0}}}};
}

Checkpoint EmptyCheckpoint(const Plan& plan, Shard shard, const Contributors& this_build) {
  Checkpoint empty{
      DescribePlan(plan), shard, {}, FactsOf(plan), BlockTallies(plan.passes.size()), {},
      this_build};
  for (const Blocks& blocks : plan.blocks) empty.progress.push_back({blocks});
  return empty;
}

Dataset RunAsCoordinator(const std::function<CheckedStudy()>& load, const RunOptions& options,
                         const StopRule& rule) {
  CheckedStudy checked = load();
  RequireUsable(checked.study, options);
  const kernels::Kernel& kernel = ChooseKernel(options.simd);
  std::optional<Output> output;
  if (!options.output.empty()) output.emplace(options.output);
  const std::optional<Plan> plan = PlanUnlessStopped(std::move(checked), options, rule);
  if (!plan) return StoppedAtTheStart(options, "planning");

  const Contributors this_build{{std::string(Commit())}, {std::string(kernel.target)}};
  Checkpoint start = EmptyCheckpoint(*plan, options.shard, this_build);
  const std::string settings = start.results.Get("settings");
  std::optional<Resumption> earlier;
  if (output && output->occupied() && !options.force) {
    RunMonitor monitor(WhileStarting(rule));
    earlier = Resume({*plan, kernel, ThreadsOf(options), monitor}, options, *output, start);
    if (const std::exception_ptr failure = monitor.Close()) std::rethrow_exception(failure);
    if (!earlier) return StoppedAtTheStart(options, "checking the policies of its output");
  }

  const Sampling& sampling = plan->study.sampling;
  Checkpointer checkpointer({sampling.trajectories, sampling.relative_stderr}, std::move(start),
                            this_build, output ? &*output : nullptr, options.checkpoint_every);
  const std::vector<BlockRange> remaining = checkpointer.Remaining();
  const bool unchanged =
      earlier && remaining.empty() && AnswerRequest(earlier->results, plan->study, settings);
  if (earlier && !unchanged) output->Extend();
  if (earlier && options.on_note) {
    options.on_note(
        fmt::format("{} {}", options.output.string(), ResumeNote(sampling, *earlier, remaining)));
  }
  if (!unchanged) earlier.reset();
  WarnOfPlan(*plan, remaining, options);
  if (options.on_start) options.on_start();
  if (!remaining.empty()) Simulate(*plan, kernel, options, rule, checkpointer);
  Dataset results = earlier ? std::move(earlier->results) : checkpointer.Close();
  if (options.on_warning) {
    for (const std::string& warning : ResultWarnings(results)) options.on_warning(warning);
  }
  return results;
}

void RunAsWorker(const std::function<CheckedStudy()>& load, const RunOptions& options,
                 const StopRule& rule) {
  std::optional<Plan> plan;
  std::optional<RunMonitor> monitor;
  Assist(*options.team, [&]() -> std::optional<RunContext> {
    plan = PlanUnlessStopped(load(), options, rule);
    if (!plan) return std::nullopt;
    if (options.on_start) options.on_start();
    return RunContext{*plan, ChooseKernel(options.simd), ThreadsOf(options), monitor.emplace(rule)};
  });
  if (const std::exception_ptr failure = monitor ? monitor->Close() : nullptr)
    std::rethrow_exception(failure);
}

}  // namespace

Dataset Run(const Study& study, const RunOptions& options) {
  return Run([&] { return Check(study); }, options);
}

Dataset Run(const std::function<CheckedStudy()>& load, const RunOptions& options) {
  const StopRule rule{options.interrupt, options.time_limit};
  Dataset results;
  if (options.team != nullptr && options.team->member() > 0) {
    RunOnThreads(ThreadsOf(options), [&] { RunAsWorker(load, options, rule); });
    return results;
  }
  const std::unique_ptr<Team, void (*)(Team*)> dismissed_at_the_end(options.team, Dismiss);
  RunOnThreads(ThreadsOf(options), [&] { results = RunAsCoordinator(load, options, rule); });
  return results;
}

void RequireOtherFile(const std::filesystem::path& study, const std::filesystem::path& output) {
  std::error_code absent;
  if (!equivalent(study, output, absent)) return;
  throw InputError(
      fmt::format("{}: the output would replace the study file itself.", output.string()));
}

Dataset ReadResults(const std::filesystem::path& path) { return ReadResultsFile(path).results; }

}  // namespace regretta
