#include "engine/cli/trace_command.h"

#include <fmt/format.h>

#include <iostream>

#include "engine/api/run.h"
#include "engine/report/table.h"
#include "engine/stats/warnings.h"
#include "engine/study/read.h"

namespace regretta::cli {
namespace {

report::Table TraceTable(const Dataset& trace) {
  const auto steps = static_cast<Eigen::Index>(trace.Size("time"));
  const auto states = static_cast<Eigen::Index>(trace.Size("state"));
  report::Column losses{"", "Bellman loss", {}};
  report::Column peaks{"", "largest ‖x‖", {}};
  report::Column times{"", "at t", {}};
  for (std::size_t p = 0; p < trace.Size("policy"); ++p) {
    const auto x = Matrix::Map(&trace["x"].at({p, 0, 0}), states, steps);
    const auto loss = Vector::Map(&trace["loss"].at({p, 0}), steps);
    Eigen::Index t = 0;
    const double peak = x.colwise().norm().maxCoeff<Eigen::PropagateNumbers>(&t);
    losses.entries.push_back(fmt::format("{:.6g}", loss.hasNaN() ? kInfinity : loss.sum()));
    peaks.entries.push_back(report::ThreeDigits(peak));
    times.entries.push_back(Grouped(t));
  }
  report::Table table;
  table.Add({"", "policy", trace["policy"].all<std::string>(), true});
  for (const report::Column& column : {losses, peaks, times}) table.Add(column);
  return table;
}

}  // namespace

void TraceCommand(const TraceRequest& request) {
  TraceOptions options = request.options;
  if (options.output.empty()) {
    options.output = fmt::format(
        "{}.trace-{}.h5", std::filesystem::path(request.study).stem().string(), options.trajectory);
  }
  RequireOtherFile(request.study, options.output);
  CheckedStudy checked = ReadCheckedStudy(request.study);
  checked.study.sampling.seed = request.seed.value_or(checked.study.sampling.seed);
  const Dataset trace = Trace(std::move(checked), options);
  std::cout << fmt::format("Trajectory {} up to T = {}\n{}", options.trajectory,
                           Grouped(trace.Size("time")), TraceTable(trace).Text())
            << std::flush;
  std::cerr << fmt::format("\nThe trace is in {}. `regretta-plot` draws it.\n",
                           options.output.string());
}

}  // namespace regretta::cli
