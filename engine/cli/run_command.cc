#include <fmt/format.h>

#include <csignal>
#include <iostream>

#include "engine/cli/commands.h"
#include "engine/cli/messages.h"
#include "engine/report/report.h"
#include "engine/study/read.h"

namespace regretta::cli {
namespace {

namespace fs = std::filesystem;

std::atomic<bool> signal_caught = false;

// From here on, a signal asks the run to save and stop.
void CatchSignals() {
  const auto note = [](int) { signal_caught = true; };
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) std::signal(signal, note);
  if (std::signal(SIGHUP, note) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // under nohup
}

fs::path OutputOf(const Request& request) {
  if (!request.run.output.empty()) return request.run.output;
  const auto& shard = request.shard;
  return fs::path(request.study).stem().string() +
         (shard ? fmt::format(".{}-of-{}.h5", shard->index, shard->count) : ".h5");
}

Dataset RunWithMessages(const Request& request, RunOptions options, Job& job) {
  Messages messages = Messages::ToStandardError();
  options.on_warning = [&](const std::string& warning) { messages.Warn(warning); };
  if (!request.quiet && job.reports()) {
    options.on_note = [&](const std::string& note) { messages.Note(note); };
    options.on_progress = [&, start = std::chrono::steady_clock::now()](const Progress& progress) {
      messages.Show(progress, std::chrono::steady_clock::now() - start);
    };
  }
  // A signal must still end a program that waits for its study on a pipe. A worker reads its study
  // late, so it must catch signals before that.
  if (!job.reports()) CatchSignals();
  const auto load = [&] {
    CheckedStudy study = StudyOf(request);
    CatchSignals();
    return study;
  };
  return Run(load, options);
}

}  // namespace

CheckedStudy StudyOf(const Request& request) {
  CheckedStudy checked = ReadCheckedStudy(request.study);
  Sampling& sampling = checked.study.sampling;
  sampling.seed = request.seed.value_or(sampling.seed);
  sampling.trajectories = request.trajectories.value_or(sampling.trajectories);
  if (const std::int64_t most = checked.study.MostTrajectories(); sampling.trajectories > most) {
    throw InputError(fmt::format(
        "--trajectories is {}, but each trajectory needs an entry of its own in a stack of {}.",
        sampling.trajectories, most));
  }
  return checked;
}

ExitStatus RunCommand(const Request& request, Job& job) {
  RunOptions options = request.run;
  options.shard = request.shard.value_or(Shard());
  options.output = OutputOf(request);
  // Ranks that are given different shards or outputs are separate runs.
  job.FormTeams(fmt::format("{}/{} {}", options.shard.index, options.shard.count,
                            fs::absolute(options.output).string()));
  options.team = job.team();
  options.threads = options.threads > 0 ? options.threads : job.threads();
  options.interrupt = &signal_caught;

  const Dataset results = RunWithMessages(request, options, job);
  if (!job.reports()) return kDone;
  if (!request.quiet && !results.variables.empty()) {
    std::cout << Summary(results) << std::flush;
    std::cerr << fmt::format("\nThe results are in {}.\n", options.output.string());
  }
  return results.Get<std::int64_t>("complete") != 0 ? kDone : kStopped;
}

}  // namespace regretta::cli
