#include "engine/cli/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <csignal>
#include <iostream>

#include "engine/api/run.h"
#include "engine/cli/commands.h"
#include "engine/cli/messages.h"
#include "engine/describe/analysis.h"
#include "engine/report/report.h"
#include "engine/stats/league.h"
#include "engine/stats/warnings.h"
#include "engine/store/results_file.h"
#include "engine/store/version.h"
#include "engine/study/limits.h"
#include "engine/study/read.h"
#include "engine/study/wording.h"

namespace regretta::cli {
namespace {

// Accepts 1000000 or 1e6. CLI11 alone would refuse the second, and read 010 as octal.
CLI::Validator WholeNumber(std::int64_t least, std::int64_t most) {
  const auto check = [=](std::string& text) -> std::string {
    double number = 0;
    if (!CLI::detail::lexical_cast(text, number) || number != std::floor(number) ||
        number < static_cast<double>(least) || number > static_cast<double>(most)) {
      return fmt::format("\"{}\" is not a whole number from {} to {}.", text, least, most);
    }
    if (number < 0x1p53) text = std::to_string(static_cast<std::int64_t>(number));
    return "";
  };
  return {check, ""};
}

CLI::Option* AddOutputOption(CLI::App& command, std::filesystem::path& output,
                             const std::string& help) {
  const auto take = [&](const std::string& path) { output = path; };
  return command.add_option_function<std::string>("-o,--output", take, help)->type_name("OUT.h5");
}

void AddSeedOption(CLI::App& command, std::optional<std::int64_t>& seed) {
  command.add_option("--seed", seed, "Replaces study.seed")
      ->transform(WholeNumber(0, INT64_MAX))
      ->type_name("S");
}

// An option that takes a time such as 90s, 15m, 2h or 1d.
void AddTimeOption(CLI::App& command, const std::string& name, const std::string& help,
                   const std::function<void(std::chrono::duration<double>)>& take) {
  const auto to_seconds = [](std::string text) {
    const std::map<std::string, double> units{{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
    const std::string mistake =
        fmt::format("\"{}\" is not a time with its unit, such as 90s, 15m, 2h or 1d.", text);
    try {
      CLI::AsNumberWithUnit(units, CLI::AsNumberWithUnit::UNIT_REQUIRED)(text);
    } catch (const CLI::ValidationError&) {
      throw CLI::ValidationError(mistake);
    }
    if (!CLI::NonNegativeNumber(text).empty()) throw CLI::ValidationError(mistake);
    return text;
  };
  command
      .add_option_function<double>(
          name, [take](double seconds) { take(std::chrono::duration<double>(seconds)); }, help)
      ->transform(to_seconds)
      ->type_name("TIME");
}

void PrintWarnings(const Dataset& results) {
  Messages messages = Messages::ToStandardError();
  for (const std::string& warning : ResultWarnings(results)) messages.Warn(warning);
}

void AddShardOption(CLI::App& run, std::optional<Shard>& shard) {
  constexpr std::int64_t kMaxShards = 1'000'000;
  const auto take = [&](const std::vector<std::int64_t>& numbers) {
    if (numbers.size() != 2) throw CLI::ValidationError("--shard", "Give K/N, such as 0/8.");
    shard = {numbers[0], numbers[1]};
  };
  run.add_option_function<std::vector<std::int64_t>>(
         "--shard", take, "Run only part K of N, counting from 0; `regretta merge` adds them up")
      ->delimiter('/')
      ->allow_extra_args(false)
      ->transform(WholeNumber(0, kMaxShards))
      ->option_text("K/N");
}

void AddRun(CLI::App& app, Request& request, Job& job, ExitStatus& status) {
  RunOptions& options = request.run;
  CLI::App& run = *app.add_subcommand("run", "Run a study, or resume it from its results file");
  run.add_option("study", request.study, "The study file")->required()->type_name("STUDY.toml");
  AddOutputOption(run, options.output,
                  "The results file; default: the study's name, in this folder");
  run.add_option("--threads", options.threads, "Default: all cores")
      ->transform(WholeNumber(1, kMaxThreads))
      ->type_name("N");
  run.add_option("--trajectories", request.trajectories, "Replaces study.trajectories")
      ->transform(WholeNumber(1, kMaxTrajectories))
      ->type_name("N");
  AddSeedOption(run, request.seed);
  run.add_option("--simd", options.simd, "avx512, avx2, neon or scalar; default: the fastest here")
      ->type_name("TARGET");
  AddTimeOption(run, "--time-limit", "Stop and save after this long, such as 90s, 15m or 2h",
                [&](auto time) { options.time_limit = time; });
  AddTimeOption(run, "--checkpoint-every", "Save this often; default: 1m",
                [&](auto time) { options.checkpoint_every = time; });
  AddShardOption(run, request.shard);
  run.add_flag("--replace", options.replace,
               "Rerun the policies that have changed, and drop those that are gone");
  run.add_flag("--force", options.force, "Start afresh, and replace whatever file is there");
  run.add_flag("--quiet", request.quiet, "Print nothing but warnings and errors");
  run.callback([&] { status = RunCommand(request, job); });
}

void AddAnalyze(CLI::App& app, Request& request) {
  CLI::App& analyze =
      *app.add_subcommand("analyze", "Say whether a family's regret is bounded, logarithmic or √T");
  analyze.add_option("study", request.study, "The study file; only [system] is needed")
      ->required()
      ->type_name("STUDY.toml");
  analyze.add_option("--at", request.at, "Analyze the plant at this θ; default: the nominal one")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->option_text("θ1,θ2,...");
  analyze.add_flag("--json", request.json, "Print one JSON object");
  analyze.callback([&] {
    std::optional<Vector> at;
    if (!request.at.empty()) at = Vector::Map(request.at.data(), std::ssize(request.at));
    const Analysis analysis = Analyze(ReadCheckedStudy(request.study, Needs::kSystem), at);
    std::cout << (request.json ? AnalysisJson(analysis) : AnalysisText(analysis));
  });
}

Dataset LeagueOfFiles(const std::vector<std::string>& files) {
  std::vector<NamedResults> runs;
  runs.reserve(files.size());
  for (const std::string& file : files) runs.push_back({file, ReadResults(file)});
  return League(runs);
}

void AddSummary(CLI::App& app, Request& request) {
  CLI::App& summary =
      *app.add_subcommand("summary", "Print the table of a results file, or the league of several");
  summary
      .add_option("results", request.files, "The results file, or one for each system of a league")
      ->required()
      ->type_name("OUT.h5");
  CLI::Option* csv = summary.add_flag("--csv", request.csv, "Print a row for every cell, as CSV");
  summary.add_flag("--latex", request.latex, "Print a table for a paper")->excludes(csv);
  summary.add_flag("--league", request.league, "Print a league, even of one file");
  summary.callback([&] {
    const bool league = request.league || request.files.size() > 1;
    const Dataset results =
        league ? LeagueOfFiles(request.files) : ReadResults(request.files.front());
    if (!league) PrintWarnings(results);
    std::cout << (request.csv ? Csv(results) : request.latex ? Latex(results) : Summary(results));
  });
}

void AddTrace(CLI::App& app, Request& request) {
  TraceOptions& options = request.trace;
  CLI::App& trace =
      *app.add_subcommand("trace", "Replay one trajectory, and write every step of it");
  trace.add_option("study", request.study, "The study file")->required()->type_name("STUDY.toml");
  const auto add_count = [&](const char* name, auto& count, int least, const char* help) {
    return trace.add_option(name, count, help)->transform(WholeNumber(least, INT64_MAX));
  };
  add_count("--trajectory", options.trajectory, 0,
            "Its index, such as the results' worst_trajectory")
      ->required()
      ->type_name("I");
  AddOutputOption(trace, options.output, "The file to write; default: STUDY.trace-I.h5");
  trace.add_option("--radius", options.radius, "The truth's radius; default: the study's first")
      ->type_name("R");
  add_count("--direction", options.direction, 0, "The index of its direction; default: 0")
      ->type_name("I");
  add_count("--horizon", options.horizon, 1, "Default: the study's last")->type_name("T");
  AddSeedOption(trace, request.seed);
  trace.add_flag("--force", options.force, "Replace whatever file is there");
  trace.callback([&] { TraceCommand(request); });
}

void AddMerge(CLI::App& app, Request& request) {
  CLI::App& merge = *app.add_subcommand("merge", "Add up the shards of a study");
  AddOutputOption(merge, request.run.output, "The results file to write")->required();
  merge.add_option("shards", request.files, "All of the shards, in any order")
      ->required()
      ->type_name("SHARD.h5");
  merge.add_flag("--force", request.run.force, "Replace whatever file is there");
  merge.add_flag("--quiet", request.quiet, "Print nothing but warnings and errors");
  merge.callback([&] {
    const std::vector<std::filesystem::path> shards(request.files.begin(), request.files.end());
    const Dataset results = MergeShards(shards, request.run.output, request.run.force);
    PrintWarnings(results);
    if (!request.quiet) std::cout << Summary(results);
  });
}

// CLI11 would only list every word as unexpected.
void RequireCommand(const CLI::App& app, std::string_view word) {
  study::Words commands;
  for (const CLI::App* command : app.get_subcommands({}))
    commands.emplace_back(command->get_name());
  if (word.starts_with('-') || std::ranges::count(commands, word) > 0) return;
  throw InputError(fmt::format(
      "There is no command {}. Start with {}, as in `regretta run STUDY.toml`. Figures come from "
      "regretta-plot.",
      study::Quoted(word), study::Listed(commands, "or")));
}

ExitStatus Dispatch(int argc, char** argv, Job& job) {
  Request request;
  ExitStatus status = kDone;
  CLI::App app("Monte Carlo studies of regret in adaptive LQR.", "regretta");
  app.set_version_flag("--version", fmt::format("regretta {} ({})", Version(), Commit()));
  app.require_subcommand(0, 1);
  AddRun(app, request, job, status);
  AddAnalyze(app, request);
  AddSummary(app, request);
  AddTrace(app, request);
  AddMerge(app, request);
  app.add_subcommand("keys", "List the keys of a study file")->callback([] {
    std::cout << StudyFileHelp();
  });
  if (argc > 1) RequireCommand(app, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    job.FormTeams(error.what());
    return !job.reports() || app.exit(error) == 0 ? kDone : kBadInput;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return kBadInput;
  }
  if (!std::cout.flush()) throw std::runtime_error("The output could not be written.");
  return status;
}

}  // namespace

ExitStatus Main(int argc, char** argv, Job& job) {
  SkipHdf5Cleanup();
  std::signal(SIGXFSZ, SIG_IGN);  // a file that outgrows its limit is an error to report
  try {
    return Dispatch(argc, argv, job);
  } catch (const InputError& error) {
    std::cerr << error.what() << '\n';
    // A worker reads its input only after the coordinator has begun the run.
    return job.reports() ? kBadInput : kFailed;
  } catch (const std::bad_alloc&) {
    std::cerr << "Out of memory. Try fewer threads, or a smaller study.\n";
    return kFailed;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return kFailed;
  }
}

}  // namespace regretta::cli
