#include <fmt/format.h>

#include <iostream>
#include <numeric>

#include "engine/cli/commands.h"
#include "engine/report/table.h"
#include "engine/stats/warnings.h"

namespace regretta::cli {
namespace {

report::Table TraceTable(const Dataset& trace) {
  const Variable& x = trace["x"];
  const Variable& loss_by_step = trace["loss"];
  report::Column losses{"", "Bellman loss", {}};
  report::Column peaks{"", "largest ‖x‖", {}};
  report::Column times{"", "at t", {}};
  for (std::size_t p = 0; p < trace.Size("policy"); ++p) {
    double loss = 0;
    double peak = 0;  // of ‖x‖²
    std::size_t peak_time = 0;
    for (std::size_t t = 0; t < loss_by_step.shape[1]; ++t) {
      loss += loss_by_step.at({p, t});
      const std::span state(&x.at({p, t, 0}), x.shape[2]);
      const double squares = std::inner_product(state.begin(), state.end(), state.begin(), 0.0);
      if (squares > peak) std::tie(peak, peak_time) = std::pair(squares, t);
    }
    losses.entries.push_back(fmt::format("{:.6g}", std::isnan(loss) ? kInfinity : loss));
    peaks.entries.push_back(report::ThreeDigits(std::sqrt(peak)));
    times.entries.push_back(Grouped(peak_time));
  }
  report::Table table;
  table.Add({"", "policy", trace["policy"].all<std::string>(), true});
  for (const report::Column& column : {losses, peaks, times}) table.Add(column);
  return table;
}

}  // namespace

void TraceCommand(const Request& request) {
  TraceOptions options = request.trace;
  if (options.output.empty()) {
    options.output = fmt::format(
        "{}.trace-{}.h5", std::filesystem::path(request.study).stem().string(), options.trajectory);
  }
  const Dataset trace = Trace(StudyOf(request), options);
  std::cout << fmt::format("Trajectory {} up to T = {}\n{}", options.trajectory,
                           Grouped(trace.Size("time")), TraceTable(trace).Text())
            << std::flush;
  std::cerr << fmt::format("\nThe trace is in {}. `regretta-plot` draws it.\n",
                           options.output.string());
}

}  // namespace regretta::cli
