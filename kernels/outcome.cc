#include "kernels/outcome.h"

#include <bit>
#include <limits>

namespace regretta::kernels {
namespace {

void CopyLane(int lane, const Reading& from, Reading& to) {
  for (std::size_t r = 0; r < kReadings.size(); ++r) to[r][lane] = from[r][lane];
  for (const auto& [name, values] : from.recorded) to.Recorded(name)[lane] = values[lane];
  to.left_off = from.left_off;
}

void CopyLane(int lane, const EpochOutcome& from, EpochOutcome& to) {
  for (const auto field :
       {&EpochOutcome::loss, &EpochOutcome::visible_error, &EpochOutcome::parameter_error,
        &EpochOutcome::gain_error, &EpochOutcome::projected}) {
    (to.*field)[lane] = (from.*field)[lane];
  }
}

}  // namespace

PerLane<double>& Reading::Recorded(std::string_view name) {
  if (const auto found = recorded.find(name); found != recorded.end()) return found->second;
  PerLane<double>& values = recorded[std::string(name)];
  values.fill(std::numeric_limits<double>::quiet_NaN());
  return values;
}

template <class Record>
void Outcome::Gather(LaneSet lanes, std::size_t index, const Record& record,
                     Waiting<Record>& waiting,
                     void (Collector::*hand_over)(UsedLanes, std::size_t, const Record&)) {
  const LaneSet all = (LaneSet{1} << used_.lanes) - 1;
  lanes &= all;
  if (lanes == 0) return;
  if (lanes == all) return (collector_->*hand_over)(used_, index, record);

  auto& [arrived, gathered] = waiting[index];
  arrived |= lanes;
  for (; lanes != 0; lanes &= lanes - 1) CopyLane(std::countr_zero(lanes), record, gathered);
  if (arrived != all) return;
  (collector_->*hand_over)(used_, index, gathered);
  waiting.erase(index);
}

void Outcome::Add(LaneSet lanes, std::size_t horizon, const Reading& reading) {
  Gather(lanes, horizon, reading, readings_, &Collector::AddReading);
}

void Outcome::Add(LaneSet lanes, std::size_t index, const EpochOutcome& epoch) {
  Gather(lanes, index, epoch, epochs_, &Collector::AddEpoch);
}

}  // namespace regretta::kernels
