#include "engine/api/run.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/api/checkpointer.h"
#include "engine/api/rounds.h"
#include "engine/schedule/threads.h"
#include "engine/store/result_warnings.h"

namespace regretta {
namespace {

const kernels::Kernel& ChooseKernel(const std::string& target) {
  std::vector<std::string_view> names;
  for (const kernels::Kernel& kernel : kernels::AvailableKernels()) {
    if (target.empty() || kernel.target == target) return kernel;
    names.push_back(kernel.target);
  }
  throw InputError(fmt::format("This machine cannot run the SIMD target \"{}\". It has {}.", target,
                               fmt::join(names, ", ")));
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
}

// Thousands of threads on a few cores would stall the machine, and their number changes no result.
int ThreadsOf(const RunOptions& options) {
  const int cores = DefaultThreads();
  return options.threads > 0 ? std::min(options.threads, std::max(4 * cores, 64)) : cores;
}

void WarnOfPlan(const Plan& plan, const RunOptions& options) {
  if (!options.on_warning) return;
  for (const std::string& warning : plan.warnings) options.on_warning(warning);

  double total = 0;
  double longest = 0;
  for (const Pass& pass : plan.passes) {
    total += pass.whole_cost;
    longest = std::max(longest, pass.whole_cost);
  }
  const double block = 1e-9 * static_cast<double>(plan.blocks.First(1)) *
                       std::max(total / ThreadsOf(options), longest);
  if (options.time_limit && block > options.time_limit->count()) {
    options.on_warning(
        fmt::format("One block of {} trajectories should take about {:.3g} s, which is past the "
                    "time limit. Only whole blocks are saved, so this run may save nothing. Raise "
                    "the limit, or set study.leap_after.",
                    plan.blocks.First(1), block));
  }
}

// Nothing if the run is stopped first.
std::optional<Plan> PlanUnlessStopped(CheckedStudy study, const RunOptions& options,
                                      const StopRule& rule) {
  // A plan that is this quick is always finished, so that even a run that is stopped at once leaves
  // a valid file.
  constexpr Seconds kBriefPlanning{0.5};
  struct Stopped {};
  std::mutex mutex;
  Seconds next_report = kProgressInterval;
  const auto observe = [&](std::string_view stage, double share) {
    const Seconds elapsed = rule.Elapsed();
    if (elapsed > kBriefPlanning && rule.Met()) throw Stopped();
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

// The progress of the whole run, once this process has done `own_work` in the time `elapsed`.
Progress ProgressOf(const RunOptions& options, const Checkpointer& checkpointer, double own_work,
                    Seconds elapsed) {
  const double work = own_work * (options.team != nullptr ? options.team->size() : 1);
  const double total = checkpointer.Goal();
  const double done = std::min(checkpointer.DoneAtStart() + work, total);
  Progress progress{done, total, std::nullopt, ""};
  if (work > 0) progress.seconds_left = elapsed.count() * (total - done) / work;
  return progress;
}

// Adds blocks to the checkpoint until it is finished or the run is stopped.
void Simulate(const Plan& plan, const kernels::Kernel& kernel, const RunOptions& options,
              const StopRule& rule, std::optional<Coordinator>& coordinator,
              Checkpointer& checkpointer) {
  RunMonitor monitor(rule, [&, begun = Clock::now()](double work) {
    checkpointer.SaveIfOverdue();
    if (options.on_progress) {
      options.on_progress(ProgressOf(options, checkpointer, work, Clock::now() - begun));
    }
  });
  const BlockRange remaining = checkpointer.Remaining();
  if (coordinator) {
    coordinator->Coordinate({plan, kernel, ThreadsOf(options), monitor}, checkpointer);
  } else {
    RunBlocks(plan, kernel, remaining, ThreadsOf(options), monitor,
              [&](std::int64_t /*block*/, Tallies& tallies) {
                checkpointer.Add(tallies);
                return !checkpointer.finished();
              });
  }
  if (const std::exception_ptr failure = monitor.Close()) {
    if (checkpointer.Remaining().first > remaining.first) checkpointer.Close();
    std::rethrow_exception(failure);
  }
}

Dataset RunAsCoordinator(const std::function<CheckedStudy()>& load, const RunOptions& options,
                         const StopRule& rule, std::optional<Coordinator>& coordinator) {
  CheckedStudy checked = load();
  RequireUsable(checked.study, options);
  const kernels::Kernel& kernel = ChooseKernel(options.simd);
  std::optional<Output> output;
  if (!options.output.empty()) output.emplace(options.output);
  const std::optional<Plan> plan = PlanUnlessStopped(std::move(checked), options, rule);
  if (!plan) {
    if (options.on_warning) {
      options.on_warning("The run was stopped while planning, so nothing was simulated or saved.");
    }
    return {{}, {{"complete", std::int64_t{0}}}};
  }

  Checkpointer checkpointer(*plan, kernel, options, output ? &*output : nullptr);
  WarnOfPlan(*plan, options);
  if (options.on_start) options.on_start();
  if (!checkpointer.finished()) Simulate(*plan, kernel, options, rule, coordinator, checkpointer);
  Dataset results = checkpointer.Close();
  if (options.on_warning) {
    for (const std::string& warning : ResultWarnings(results)) options.on_warning(warning);
  }
  return results;
}

void RunAsWorker(const std::function<CheckedStudy()>& load, const RunOptions& options,
                 const StopRule& rule) {
  Worker worker(*options.team);
  if (!worker.needed()) return;
  const std::optional<Plan> plan = PlanUnlessStopped(load(), options, rule);
  if (!plan) return worker.Decline();
  if (options.on_start) options.on_start();
  RunMonitor monitor(rule);
  worker.Work({*plan, ChooseKernel(options.simd), ThreadsOf(options), monitor});
  if (const std::exception_ptr failure = monitor.Close()) std::rethrow_exception(failure);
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
  std::optional<Coordinator> coordinator;
  if (options.team != nullptr) coordinator.emplace(*options.team);
  RunOnThreads(ThreadsOf(options),
               [&] { results = RunAsCoordinator(load, options, rule, coordinator); });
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
